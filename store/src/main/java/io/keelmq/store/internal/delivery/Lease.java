package io.keelmq.store.internal.delivery;

import static java.util.Objects.requireNonNull;

import io.keelmq.message.internal.Host;
import io.keelmq.message.internal.MessageDraft;
import io.keelmq.message.internal.NameEscapes;
import io.keelmq.message.internal.PropertyName;
import io.keelmq.message.internal.RecordView;
import io.keelmq.store.internal.state.PendingRecord;

/**
 * Names a popped message that is not acknowledged. Its waiting record has this as its id, and no body unless the
 * message's own file has expired: then the body is the message's whole record.
 */
public record Lease(String group, String topic, int queueId, long offset, long popTimeMillis) {
    private static final String UNCOUNTED = "__KEEL_UNCOUNTED";

    /** No name can have an at sign. */
    String id() {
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

    Lease poppedAt(long timeMillis) {
        return new Lease(group, topic, queueId, offset, timeMillis);
    }

    /** {@code counts} tells whether its running out counts as an attempt. */
    public MessageDraft draft(long untilMillis, boolean counts) {
        MessageDraft draft = new MessageDraft().born(popTimeMillis, Host.NONE);
        draft.properties().put(PropertyName.UNIQ_KEY.text(), id());
        if (!counts) {
            draft.properties().put(UNCOUNTED, 1);
        }
        PendingRecord.makePending(draft, topic, queueId, untilMillis);
        return draft;
    }

    static boolean counts(RecordView record) {
        return record.properties().value(UNCOUNTED) == null;
    }
}
