package io.keelmq.core.internal.pop;

import io.keelmq.message.internal.RecordView;
import io.keelmq.store.internal.delivery.PopResult;
import java.util.List;

/**
 * Holds the messages that one pop has leased, by queue. It has no queues if the pop found nothing in time.
 *
 * @param remaining how many more messages could be popped now, if the filter takes them
 */
public record PoppedMessages(long popTimeMillis, List<FromQueue> queues, long remaining) {
    static final PoppedMessages NONE = new PoppedMessages(0, List.of(), 0);

    /** {@code retry} says that the queue is one of the group's POP retry topic. */
    public record FromQueue(boolean retry, int queueId, List<Leased> messages) {}

    /** Only an ordered pop counts redeliveries here. Other pops count them in the record. */
    public record Leased(RecordView record, int redeliveries) {}

    static PoppedMessages of(PopResult popped) {
        List<FromQueue> queues = popped.parts().stream()
                .map(part -> new FromQueue(
                        part.retry(),
                        part.queueId(),
                        part.messages().stream()
                                .map(one -> new Leased(one.record(), one.redeliveries()))
                                .toList()))
                .toList();
        return new PoppedMessages(popped.popTimeMillis(), queues, popped.remaining());
    }
}
