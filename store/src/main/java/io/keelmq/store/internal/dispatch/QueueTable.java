package io.keelmq.store.internal.dispatch;

import io.keelmq.consumequeue.internal.ConsumeQueue;
import io.keelmq.consumequeue.internal.QueueState;
import io.keelmq.consumequeue.internal.QueueStorage;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/** All queues by topic and id. The dispatcher writes; any thread reads. */
public final class QueueTable {
    /** A queue, with what {@link VisibilityTracker} notes on it. */
    static final class Lane {
        final ConsumeQueue queue;
        long shownEnd;
        boolean changed;
        long heldUntilPosition;

        Lane(ConsumeQueue queue) {
            this.queue = queue;
        }
    }

    private final Map<String, AtomicReferenceArray<@Nullable Lane>> topics = new ConcurrentHashMap<>();

    public QueueTable(QueueStorage storage, List<QueueState> states) {
        states.forEach(state -> put(new ConsumeQueue(storage, state)));
    }

    public @Nullable ConsumeQueue find(String topic, int queueId) {
        Lane lane = lane(topic, queueId);
        return lane == null ? null : lane.queue;
    }

    /** The offset of the queue's next message; 0 if it has never had one. */
    public long next(String topic, int queueId) {
        ConsumeQueue queue = find(topic, queueId);
        return queue == null ? 0 : queue.next();
    }

    /** By topic, then id. */
    public List<ConsumeQueue> all() {
        List<ConsumeQueue> queues = new ArrayList<>();
        new TreeSet<>(topics.keySet()).forEach(topic -> queues.addAll(of(topic)));
        return queues;
    }

    public List<ConsumeQueue> of(String topic) {
        List<ConsumeQueue> queues = new ArrayList<>();
        var lanes = topics.get(topic);
        for (int id = 0; lanes != null && id < lanes.length(); id++) {
            Lane lane = lanes.get(id);
            if (lane != null) {
                queues.add(lane.queue);
            }
        }
        return queues;
    }

    @Nullable
    Lane lane(String topic, int queueId) {
        var lanes = topics.get(topic);
        return lanes == null || queueId < 0 || queueId >= lanes.length() ? null : lanes.get(queueId);
    }

    Lane put(ConsumeQueue queue) {
        var lanes = topics.get(queue.topic());
        if (lanes == null || queue.queueId() >= lanes.length()) {
            var larger = new AtomicReferenceArray<@Nullable Lane>(2 * queue.queueId() + 4);
            for (int id = 0; lanes != null && id < lanes.length(); id++) {
                larger.set(id, lanes.get(id));
            }
            lanes = larger;
            topics.put(queue.topic(), lanes);
        }
        Lane lane = new Lane(queue);
        lanes.set(queue.queueId(), lane);
        return lane;
    }

    void remove(String topic) {
        topics.remove(topic);
    }
}
