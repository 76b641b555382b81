package io.keelmq.store.internal.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.keelmq.message.internal.MessageDraft;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Models one sent message, and what the store has promised about it. The record's flag field holds its id. */
final class MessageModel extends ModelWrite {
    static final List<String> KEYS = List.of("Aa", "BB", "order"); // the first two share a hash
    static final List<String> TAGS = List.of("red", "green");
    static final long UNKNOWN = -1;

    final int id;
    final QueueModel queue;
    final Payload payload;
    final Map<String, String> properties = new LinkedHashMap<>();
    final String key;
    /** Null for none. */
    final String tag;

    long offset = UNKNOWN;
    long position = UNKNOWN;
    long storeTimeMillis;
    /** Whether it becomes visible only after a flush, so that seeing it proves that it is durable. */
    boolean hiddenUntilFlushed;
    /** Whether retention or a purge was allowed to delete it. */
    boolean mayExpire;
    /** No read that starts after this moment may return it. */
    long goneAt = NEVER;

    MessageModel(int id, QueueModel queue, int bodyBytes, SeededRandom random) {
        this.id = id;
        this.queue = queue;
        mayExpire = queue.topic.isBeingPurged;
        payload = new Payload(bodyBytes, random);
        key = random.pick(KEYS);
        tag = random.percent(50) ? random.pick(TAGS) : null;
        properties.put("KEYS", random.percent(20) ? key + " also" + id : key);
        if (tag != null) {
            properties.put("TAGS", tag);
        }
        if (random.percent(30)) {
            properties.put("UNIQ_KEY", "U" + id);
        }
    }

    MessageDraft writeTo(MessageDraft draft) {
        draft.flag(id).properties().clear().addAll(properties);
        return payload.writeTo(draft);
    }

    /** Returns a little more than the record's size. */
    int maxRecordBytes() {
        MessageDraft draft = writeTo(new MessageDraft());
        return 120
                + queue.topic.name.getBytes(UTF_8).length
                + draft.bodyBytes()
                + draft.properties().length();
    }

    boolean mustBeThere() {
        return isCertain() && !mayExpire && goneAt == NEVER && !queue.topic.mayBeDeleted;
    }

    void goneSince(long moment) {
        goneAt = Math.min(goneAt, moment);
    }

    @Override
    public String toString() {
        return "message %d (%s at offset %d, position %d)".formatted(id, queue, offset, position);
    }
}
