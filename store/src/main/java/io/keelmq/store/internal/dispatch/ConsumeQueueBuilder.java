package io.keelmq.store.internal.dispatch;

import io.keelmq.commitlog.internal.WriterRanges;
import io.keelmq.consumequeue.internal.ConsumeQueue;
import io.keelmq.consumequeue.internal.QueueState;
import io.keelmq.consumequeue.internal.QueueStorage;
import io.keelmq.message.internal.Names;
import io.keelmq.message.internal.RecordChecksum;
import io.keelmq.message.internal.RecordLayout;
import io.keelmq.message.internal.RecordView;
import io.keelmq.store.internal.state.BrokerState;
import io.keelmq.store.internal.state.DispatchHandler;
import io.keelmq.store.internal.state.QueueKey;
import io.keelmq.store.internal.state.StateChange;
import io.keelmq.store.internal.state.TagsCode;
import io.keelmq.store.internal.state.TopicConfig;
import io.keelmq.store.internal.support.StoreCounters;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Appends a ConsumeQueue entry for each dispatched message, and applies the state changes that trim or delete queues.
 */
public final class ConsumeQueueBuilder implements DispatchHandler {
    private static final Logger LOG = LoggerFactory.getLogger(ConsumeQueueBuilder.class);

    private final QueueTable queues;
    private final QueueStorage storage;
    private final BrokerState state;
    private final VisibilityTracker visibility;
    private final WriterRanges writerRanges;
    private final StoreCounters counters;
    private final Map<String, Long> restartedTopics = new HashMap<>();

    public ConsumeQueueBuilder(
            QueueTable queues,
            QueueStorage storage,
            BrokerState state,
            VisibilityTracker visibility,
            WriterRanges writerRanges,
            StoreCounters counters) {
        this.queues = queues;
        this.storage = storage;
        this.state = state;
        this.visibility = visibility;
        this.writerRanges = writerRanges;
        this.counters = counters;
    }

    /**
     * Returns the topics in which a queue restarted at offset 0, each with the last position at which that happened.
     */
    public Map<String, Long> restartedTopics() {
        return Map.copyOf(restartedTopics);
    }

    @Override
    public void apply(RecordView message) throws IOException {
        String topic = message.topic();
        long offset = message.queueOffset();
        long position = message.position();
        long tagHash = TagsCode.of(message);
        QueueTable.Slot slot = queues.slot(topic, message.queueId());
        if (slot == null || !slot.queue.appendIfNext(offset, position, message.size(), tagHash)) {
            slot = slotForUnexpectedOffset(message, slot);
            if (slot == null || !slot.queue.append(offset, position, message.size(), tagHash)) {
                counters.damageAt(position, "the record's topic, queue or offset cannot be right");
                return;
            }
        }
        visibility.add(slot, offset + 1, position + message.size(), state.isSync(topic));
    }

    /**
     * Returns the slot for a queue's first message, or for one with an unexpected offset. Returns null if the record is
     * implausible.
     */
    private QueueTable.@Nullable Slot slotForUnexpectedOffset(RecordView message, QueueTable.@Nullable Slot slot)
            throws IOException {
        if (!isPlausible(message, slot == null ? null : slot.queue)) {
            return null;
        }
        if (slot != null && message.queueOffset() == 0) { // RocketMQ deleted the topic, and the name is in use again
            slot.queue.delete();
            restartedTopics.put(message.topic(), message.position());
            return create(message.topic(), message.queueId(), message.position());
        }
        return slot != null ? slot : create(message.topic(), message.queueId(), message.position());
    }

    /** No checksum covers the header of RocketMQ's records, and one flipped bit could skip a trillion offsets. */
    private boolean isPlausible(RecordView message, @Nullable ConsumeQueue queue) {
        if (!hasLegalLocation(message)) {
            return false;
        }
        long skipped = message.queueOffset() - (queue == null ? 0 : queue.next());
        long room = message.position() - (queue == null ? 0 : queue.lastPosition());
        return !writerRanges.isWrittenByRocketMq(message.position()) || skipped <= room / RecordLayout.MIN_BYTES;
    }

    /**
     * Whether the record's topic, queue id and offset can exist. RocketMQ writes only the topic names that it allows, so
     * any other name counts only in a record with KeelMQ's whole-record checksum.
     */
    public static boolean hasLegalLocation(RecordView message) {
        return message.queueId() >= 0
                && message.queueId() < TopicConfig.MAX_QUEUES
                && message.queueOffset() >= 0
                && (Names.topicProblem(message.topic()).isEmpty()
                        || (Names.storedTopicProblem(message.topic()).isEmpty()
                                && new RecordChecksum().wholeMatches(message)));
    }

    private QueueTable.Slot create(String topic, int queueId, long position) {
        return queues.put(new ConsumeQueue(storage, QueueState.empty(topic, queueId, position)));
    }

    @Override
    public void apply(StateChange change, long position) {
        if (change instanceof StateChange.QueueBounds bounds) {
            applyBounds(bounds, position);
        } else if (change instanceof StateChange.DeleteTopic delete) {
            deleteTopic(delete.topic());
        }
    }

    private void applyBounds(StateChange.QueueBounds bounds, long position) {
        QueueKey key = bounds.queue();
        QueueTable.Slot slot = queues.slot(key.topic(), key.queueId());
        if (slot == null) {
            slot = create(key.topic(), key.queueId(), position);
        }
        if (slot.queue.skipTo(bounds.next())) {
            visibility.add(slot, bounds.next(), position, false);
        }
        slot.queue.raiseMinOffset(bounds.minOffset());
    }

    private void deleteTopic(String topic) {
        List<ConsumeQueue> deleted = queues.of(topic);
        queues.remove(topic);
        deleted.forEach(ConsumeQueue::markDeleted);
        deleted.forEach(visibility::announce);
        try {
            storage.deleteTopic(topic);
        } catch (IOException e) {
            LOG.warn("Cannot remove the queue files of the deleted topic {}: {}", topic, e.toString());
        }
    }

    @Override
    public void endRound() {
        visibility.endRound();
    }
}
