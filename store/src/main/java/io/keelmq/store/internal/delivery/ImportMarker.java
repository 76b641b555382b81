package io.keelmq.store.internal.delivery;

import io.keelmq.consumequeue.internal.ConsumeQueue;
import io.keelmq.store.internal.dispatch.QueueTable;
import io.keelmq.store.internal.metadata.StateWriter;
import io.keelmq.store.internal.rocketmq.RocketMqProgressWriter;
import io.keelmq.store.internal.state.BrokerState;
import io.keelmq.store.internal.state.OffsetKey;
import io.keelmq.store.internal.state.StateChange;
import io.keelmq.store.internal.state.TagsCode;
import io.keelmq.store.internal.state.TopicConfig;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Marks RocketMQ's pending messages as done in RocketMQ's own files and offsets, so that it never delivers a message
 * that KeelMQ has imported.
 */
public record ImportMarker(BrokerState state, QueueTable queues, StateWriter writer, RocketMqProgressWriter files) {
    /** Call only after every message has been imported. It writes nothing if they are already marked. */
    void markAll() throws IOException {
        Map<Integer, Long> delayed = new TreeMap<>();
        queues.of(TagsCode.DELAY_TOPIC).forEach(queue -> delayed.put(queue.queueId(), queue.next()));
        if (!delayed.isEmpty()) {
            files.writeDelayOffsets(delayed);
        }
        if (!queues.of(RocketMqPendingScanner.TIMERS).isEmpty()) {
            files.restartTimersAt(queues.next(RocketMqPendingScanner.TIMERS, 0));
        }
        List<StateChange> offsets = new ArrayList<>();
        for (TopicConfig topic : state.topics()) {
            if (List.of(RocketMqPendingScanner.HALVES, RocketMqPendingScanner.DECIDED_HALVES)
                    .contains(topic.name())) {
                queues.of(topic.name())
                        .forEach(
                                queue -> raise(offsets, RocketMqPendingScanner.TRANSACTION_GROUP, queue, queue.next()));
            } else if (RocketMqPopScanner.isReviveTopic(topic.name())) {
                // Here the offset is that of the last handled record, not the next.
                queues.of(topic.name())
                        .forEach(queue -> raise(offsets, RocketMqPopScanner.GROUP, queue, queue.next() - 1));
            }
        }
        if (!offsets.isEmpty()) {
            writer.commit(() -> offsets);
        }
    }

    private void raise(List<StateChange> changes, String group, ConsumeQueue queue, long offset) {
        OffsetKey key = new OffsetKey(group, queue.topic(), queue.queueId());
        if (state.offsets().getOrDefault(key, -1L) < offset) {
            changes.add(new StateChange.PutOffset(key, offset));
        }
    }
}
