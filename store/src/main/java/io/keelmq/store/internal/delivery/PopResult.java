package io.keelmq.store.internal.delivery;

import io.keelmq.message.internal.RecordView;
import java.util.List;

/**
 * The outcome of a pop.
 *
 * @param remaining how many more messages could be popped now, if the filter takes them
 * @param blockedUntilMillis when an ordered queue is free again without an acknowledgement; 0 if none is held
 * @param outOfMemory whether messages were left because the {@link ResponseBudget} had no room for them
 */
public record PopResult(
        long popTimeMillis, List<Part> parts, long remaining, long blockedUntilMillis, boolean outOfMemory) {
    /** The messages of one queue, which may be that of the group's retry topic. */
    public record Part(boolean retry, int queueId, List<Message> messages) {}

    /** Only an ordered pop has redeliveries here; others count them in the record. */
    public record Message(RecordView record, int redeliveries) {}
}
