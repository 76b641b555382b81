package io.keelmq.store.internal.delivery;

import io.keelmq.message.internal.MessageDraft;
import io.keelmq.store.internal.state.Topic;
import io.keelmq.store.internal.support.Refusal;
import java.io.IOException;
import java.util.List;

/**
 * A send that is stored away from the event loop.
 *
 * @param waitsAs the kind of {@link Waiting} that its one message has been parked for, or {@link #AT_ONCE}
 */
public record Sending(Topic topic, int queueId, int waitsAs, List<MessageDraft> messages) {
    public static final int AT_ONCE = -1;

    /**
     * Where its messages are, be that since now or since an earlier send.
     *
     * @param timerOutMillis of the first message if it is a timer's; else -1
     */
    public record Receipt(List<Place> places, long timerOutMillis) {}

    /** Where one message is. */
    public record Place(int queueId, long offset, long position) {}

    /** The store did not take the send. */
    public static final class Refused extends IOException {
        private static final long serialVersionUID = 1;

        private final Refusal.Reason reason;

        Refused(Refusal refusal) {
            super(refusal.remark());
            reason = refusal.reason();
        }

        public Refusal.Reason reason() {
            return reason;
        }
    }
}
