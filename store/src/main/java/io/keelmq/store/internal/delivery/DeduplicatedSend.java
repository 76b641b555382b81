package io.keelmq.store.internal.delivery;

import io.keelmq.message.internal.MessageDraft;
import io.keelmq.store.internal.dedup.UnseenIds;
import io.keelmq.store.internal.state.Topic;
import io.keelmq.store.internal.support.Refusal;
import java.io.IOException;
import java.util.List;

/**
 * Describes a send that is stored on the delivery thread: one that may be a duplicate, the reply of a
 * request-reply exchange, or the console's test message.
 *
 * @param pendingKind the kind of {@link PendingRecord} that its single message is, or {@link #NOT_PENDING}
 */
public record DeduplicatedSend(
        Topic topic, int queueId, int pendingKind, List<MessageDraft> messages, UnseenIds unseen) {
    public static final int NOT_PENDING = -1;

    /** Describes a send whose ids may all be known. */
    public DeduplicatedSend(Topic topic, int queueId, int pendingKind, List<MessageDraft> messages) {
        this(topic, queueId, pendingKind, messages, UnseenIds.NONE);
    }

    /**
     * Where the messages are stored, by this send or an earlier one.
     *
     * @param timerOutMillis the first message's due time if it is a timer, and otherwise -1
     */
    public record Receipt(List<Location> locations, long timerOutMillis) {}

    /** The queue, queue offset and CommitLog offset of one message. */
    public record Location(int queueId, long offset, long position) {}

    /** Signals that the store refused the send. */
    public static final class RefusedException extends IOException {
        private static final long serialVersionUID = 1;

        private final Refusal.Reason reason;

        RefusedException(Refusal refusal) {
            super(refusal.message());
            reason = refusal.reason();
        }

        public Refusal.Reason reason() {
            return reason;
        }
    }
}
