package io.keelmq.store.internal.state;

import static java.util.Objects.requireNonNull;

import io.keelmq.message.internal.Host;
import io.keelmq.message.internal.MessageDraft;
import io.keelmq.message.internal.NameEscapes;
import io.keelmq.message.internal.PropertyName;
import io.keelmq.message.internal.RecordView;

/**
 * Identifies a popped message that is not acknowledged yet. A lease starts in the {@link LeaseTable}. It moves into a
 * pending record, with this identity as its unique key, when it expires or must outlive its message's log file. That
 * record's body is empty, or holds the message's whole record once the file has expired.
 */
public record Lease(String group, String topic, int queueId, long offset, long popTimeMillis) {
    private static final String UNCOUNTED = "__KEEL_UNCOUNTED";

    /** Returns the unique key of the lease's record. */
    public String id() {
        return NameEscapes.escape(group) + "@" + NameEscapes.escape(topic) + "@" + queueId + "@" + offset + "@"
                + popTimeMillis;
    }

    public static Lease of(RecordView record) {
        String[] parts =
                requireNonNull(record.properties().value(PropertyName.UNIQ_KEY)).split("@", -1);
        return new Lease(
                NameEscapes.unescape(parts[0]),
                NameEscapes.unescape(parts[1]),
                Integer.parseInt(parts[2]),
                Long.parseLong(parts[3]),
                Long.parseLong(parts[4]));
    }

    public OffsetKey key() {
        return new OffsetKey(group, topic, queueId);
    }

    public Lease poppedAt(long timeMillis) {
        return new Lease(group, topic, queueId, offset, timeMillis);
    }

    /** Builds the lease's record. {@code counts} says whether its expiry counts as a delivery attempt. */
    public MessageDraft draft(long untilMillis, boolean counts) {
        MessageDraft draft = new MessageDraft().born(popTimeMillis, Host.NONE);
        draft.properties().put(PropertyName.UNIQ_KEY.text(), id());
        if (!counts) {
            draft.properties().put(UNCOUNTED, 1);
        }
        PendingRecord.makePending(draft, topic, queueId, untilMillis);
        return draft;
    }

    public static boolean counts(RecordView record) {
        return record.properties().value(UNCOUNTED) == null;
    }
}
