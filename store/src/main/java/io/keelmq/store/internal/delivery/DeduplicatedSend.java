package io.keelmq.store.internal.delivery;

import io.keelmq.message.internal.MessageDraft;
import io.keelmq.store.internal.state.Topic;
import io.keelmq.store.internal.support.Refusal;
import java.io.IOException;
import java.util.List;

/**
 * A send that is stored away from the event loop.
 *
 * @param pendingKind the kind of {@link Waiting} that its one message has been parked for, or {@link #NOT_PENDING}
 */
public record DeduplicatedSend(Topic topic, int queueId, int pendingKind, List<MessageDraft> messages) {
    public static final int NOT_PENDING = -1;

    /**
     * Where its messages are, be that since now or since an earlier send.
     *
     * @param timerOutMillis of the first message if it is a timer's; else -1
     */
    public record Receipt(List<Location> locations, long timerOutMillis) {}

    /** Where one message is. */
    public record Location(int queueId, long offset, long position) {}

    /** The store did not take the send. */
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
