package io.keelmq.store.internal.simulation;

import io.keelmq.message.internal.Header;
import io.keelmq.message.internal.MessageDraft;
import io.keelmq.message.internal.RecordView;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Holds the body, binary key and binary headers of a simulated message, any of which may be empty or null. */
final class Payload {
    /** Few, so that each key is used by many messages. */
    static final List<byte[]> KEYS = List.of(new byte[0], new byte[] {0, 1, 2, -1});

    final byte[] key;
    private final byte[] body;
    private final List<Header> headers = new ArrayList<>();

    Payload(int bodyBytes, SeededRandom random) {
        if (random.percent(10)) {
            body = random.percent(50) ? null : new byte[0];
        } else {
            body = random.percent(20) ? new byte[bodyBytes] : random.noise(bodyBytes);
        }
        key = random.percent(20) ? random.pick(KEYS) : null;
        for (int rest = random.percent(15) ? random.between(1, 3) : 0; rest > 0; rest--) {
            headers.add(new Header(random.pick(KEYS), random.percent(25) ? null : random.noise(random.below(8))));
        }
    }

    MessageDraft writeTo(MessageDraft draft) {
        return (body == null ? draft.nullBody() : draft.body(body)).key(key).headers(headers);
    }

    boolean matches(RecordView record) {
        return Arrays.equals(body, record.hasNullBody() ? null : record.body())
                && Arrays.equals(key, record.key())
                && headers.equals(record.headers());
    }
}
