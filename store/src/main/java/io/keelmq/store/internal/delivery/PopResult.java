package io.keelmq.store.internal.delivery;

import io.keelmq.message.internal.RecordView;
import java.util.List;

/**
 * Holds the messages that a POP request has leased.
 *
 * @param remaining how many more messages could be popped now, if the filter matches them
 * @param blockedUntilMillis when an ordered queue becomes free without an acknowledgement; 0 if none is blocked
 * @param outOfMemory whether messages were left out because the {@link ResponseBudget} had no room for them
 */
public record PopResult(
        long popTimeMillis, List<Part> parts, long remaining, long blockedUntilMillis, boolean outOfMemory) {
    /** The messages of one queue, which may be that of the group's retry topic. */
    public record Part(boolean retry, int queueId, List<Message> messages) {}

    /** {@code redeliveries} is set only by an ordered pop. Other pops count them in the record. */
    public record Message(RecordView record, int redeliveries) {}
}
