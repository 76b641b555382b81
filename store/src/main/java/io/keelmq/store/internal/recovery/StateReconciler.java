package io.keelmq.store.internal.recovery;

import io.keelmq.commitlog.internal.WriterRanges;
import io.keelmq.consumequeue.internal.ConsumeQueue;
import io.keelmq.consumequeue.internal.QueueEnd;
import io.keelmq.consumequeue.internal.QueueState;
import io.keelmq.message.internal.Names;
import io.keelmq.message.internal.RecordLayout;
import io.keelmq.store.internal.dispatch.QueueTable;
import io.keelmq.store.internal.metadata.StateWriter;
import io.keelmq.store.internal.state.BrokerState;
import io.keelmq.store.internal.state.QueueKey;
import io.keelmq.store.internal.state.StateChange;
import io.keelmq.store.internal.state.Topic;
import io.keelmq.store.internal.state.TopicConfig;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Computes the state changes that make the replayed state consistent, such as creating a topic whose record is lost, or
 * correcting a consumer offset beyond the end of its queue.
 */
public final class StateReconciler {
    private static final Logger LOG = LoggerFactory.getLogger(StateReconciler.class);

    private final BrokerState state;
    private final QueueTable queues;
    private final WriterRanges writerRanges;

    public StateReconciler(BrokerState state, QueueTable queues, WriterRanges writerRanges) {
        this.state = state;
        this.queues = queues;
        this.writerRanges = writerRanges;
    }

    /**
     * Handles queues without a topic. If RocketMQ's topic list was just imported, RocketMQ deleted the topic. Otherwise
     * the topic's record is lost.
     */
    List<StateChange> orphans(boolean topicsImported) {
        Map<String, ConsumeQueue> highest = new TreeMap<>();
        Set<String> ours = new HashSet<>();
        for (ConsumeQueue queue : queues.all()) {
            if (state.topic(queue.topic()) == null) {
                highest.put(queue.topic(), queue);
                if (!writerRanges.isWrittenByRocketMq(queue.lastPosition())) {
                    ours.add(queue.topic());
                }
            }
        }
        List<StateChange> changes = new ArrayList<>();
        highest.forEach((topic, queue) -> {
            if (topicsImported && !ours.contains(topic) && !Names.isInternalTopic(topic)) {
                changes.add(new StateChange.DeleteTopic(topic));
            } else {
                LOG.warn(
                        "The log has messages of topic {} but not its settings; creating it with {} queue(s)",
                        topic,
                        queue.queueId() + 1);
                changes.add(new StateChange.PutTopic(TopicConfig.of(topic, queue.queueId() + 1)));
            }
        });
        return changes;
    }

    /**
     * Empties the old queues of topics that RocketMQ deleted and created again. RocketMQ leaves the old records in the
     * log, and the sign of a new topic is a queue that restarted at offset 0.
     *
     * @param checkpointed the queues whose files were searched only beyond their checkpoint, so that {@code ends} does
     *     not tell whether they have any
     */
    List<StateChange> deletedByRocketMq(
            Map<QueueKey, QueueEnd> ends, List<QueueState> checkpointed, Map<String, Long> restartedAt) {
        Set<String> withFiles = ends.keySet().stream().map(QueueKey::topic).collect(Collectors.toSet());
        Set<QueueKey> mayHaveFiles = new HashSet<>(ends.keySet());
        checkpointed.forEach(queue -> mayHaveFiles.add(new QueueKey(queue.topic(), queue.queueId())));
        List<StateChange> changes = new ArrayList<>();
        for (ConsumeQueue queue : queues.all()) {
            long restart = restartedAt.getOrDefault(queue.topic(), -1L);
            if (queue.minOffset() < queue.next() && queue.lastPosition() < restart) {
                boolean olderThanThatRun = queue.startPosition() < startOfWriterRange(restart);
                if (olderThanThatRun || (withFiles.contains(queue.topic()) && !mayHaveFiles.contains(keyOf(queue)))) {
                    changes.add(StateWriter.raiseMinOffset(queue, queue.next()));
                }
            }
        }
        return changes;
    }

    /** Returns where the broker that wrote this position started writing. */
    private long startOfWriterRange(long position) {
        return writerRanges.changes().stream()
                .filter(change -> change <= position)
                .reduce(0L, Math::max);
    }

    /** Reserves the offsets that queues had reached beyond what the log still shows. */
    List<StateChange> reservations(Map<QueueKey, QueueEnd> ends) {
        List<StateChange> changes = new ArrayList<>();
        ends.forEach((key, end) -> {
            ConsumeQueue queue = queues.find(key.topic(), key.queueId());
            boolean beyond = queue == null || (end.next() > queue.next() && end.position() >= queue.lastPosition());
            if (beyond && state.topic(key.topic()) != null && key.queueId() < TopicConfig.MAX_QUEUES) {
                changes.add(new StateChange.QueueBounds(key, 0, end.next()));
            }
        });
        return changes;
    }

    /**
     * Handles consumer offsets beyond the end of their queue, which would miss the next messages. If the lost bytes
     * could have held the difference, those offsets are reserved. Otherwise the consumer offset is moved to the end.
     */
    List<StateChange> offsetsBeyondEnd(long lostBytes) {
        List<StateChange> changes = new ArrayList<>();
        state.offsets().forEach((key, offset) -> {
            long end = queues.next(key.topic(), key.queueId());
            Topic topic = state.topic(key.topic());
            if (offset <= end
                    || topic == null
                    || key.queueId() < 0
                    || key.queueId() >= topic.config().queues()) {
                return;
            }
            if (offset - end <= lostBytes / RecordLayout.MIN_BYTES) {
                changes.add(new StateChange.QueueBounds(new QueueKey(key.topic(), key.queueId()), 0, offset));
            } else {
                LOG.warn(
                        "Group {} was at offset {} of {}/{}, which ends at {}; moving it there",
                        key.group(),
                        offset,
                        key.topic(),
                        key.queueId(),
                        end);
                changes.add(new StateChange.PutOffset(key, end));
            }
        });
        return changes;
    }

    private static QueueKey keyOf(ConsumeQueue queue) {
        return new QueueKey(queue.topic(), queue.queueId());
    }
}
