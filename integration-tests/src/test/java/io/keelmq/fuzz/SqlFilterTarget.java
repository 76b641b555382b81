package io.keelmq.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.keelmq.common.internal.model.Subscription;
import io.keelmq.core.internal.error.BrokerException;
import io.keelmq.core.internal.error.Status;
import io.keelmq.core.internal.filter.MessageFilters;
import io.keelmq.message.internal.Host;
import io.keelmq.message.internal.MessageDraft;
import io.keelmq.message.internal.RecordView;
import io.keelmq.message.internal.RecordWriter;
import java.nio.ByteBuffer;
import java.util.List;

/**
 * Fuzzes SQL filters: a filter that parses must evaluate for any message. The input is a filter, a zero byte, and
 * message properties.
 */
final class SqlFilterTarget implements FuzzTarget {
    private static final byte[] TOPIC = {'t'};

    @Override
    public List<byte[]> seeds() {
        return FuzzTarget.utf8(
                "a > 5 AND (b = 'it''s' OR c IS NOT NULL)\0a\0016\2b\1x",
                "TAGS NOT IN ('x', 'y') OR a NOT BETWEEN -1.5e3 AND 0x1F\0TAGS\1x\2a\0011e9",
                "NOT (a CONTAINS 'b' AND a STARTSWITH 'a' AND a ENDSWITH 'c') = TRUE /* c */ -- d\0a\1abc",
                "a <> 9223372036854775807L and b <= .5 or false\0a\1NaN\2b\1true");
    }

    @Override
    public void test(byte[] input) {
        String[] parts = (new String(input, UTF_8) + "\0").split("\0", -1);
        MessageDraft message = new MessageDraft();
        byte[] properties = parts[1].getBytes(UTF_8);
        message.properties().addAll(properties, 0, properties.length);
        RecordWriter writer = new RecordWriter(Host.NONE);
        ByteBuffer record = ByteBuffer.allocate(writer.sizeOf(TOPIC, message));
        writer.write(record, 0, TOPIC, 0, message);

        MessageFilters filters = new MessageFilters(true);
        Subscription subscription = new Subscription("t", parts[0], Subscription.SQL, 0);
        try {
            filters.readFilter(subscription, null);
        } catch (BrokerException refused) {
            assertThat(refused.status()).isEqualTo(Status.INVALID_FILTER);
            return;
        }
        filters.wants(subscription, RecordView.of(record.array()));
    }
}
