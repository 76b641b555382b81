package io.keelmq.store.internal.dispatch;

import io.keelmq.consumequeue.internal.ConsumeQueue;
import io.keelmq.consumequeue.internal.QueueState;
import io.keelmq.consumequeue.internal.QueueStorage;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/** Finds the ConsumeQueue of a topic and queue id. The dispatcher updates it, and any thread may read it. */
public final class QueueTable {
    /** A queue, and the state that {@link VisibilityTracker} keeps for it. */
    static final class Slot {
        final ConsumeQueue queue;
        long visibleEnd;
        boolean changed;
        long hiddenUntilPosition;

        Slot(ConsumeQueue queue) {
            this.queue = queue;
        }
    }

    private final Map<String, AtomicReferenceArray<@Nullable Slot>> topics = new ConcurrentHashMap<>();
    private final AtomicInteger count = new AtomicInteger();

    public QueueTable(QueueStorage storage, List<QueueState> states) {
        states.forEach(state -> put(new ConsumeQueue(storage, state)));
    }

    public @Nullable ConsumeQueue find(String topic, int queueId) {
        Slot slot = slot(topic, queueId);
        return slot == null ? null : slot.queue;
    }

    /** Returns the offset of the queue's next message, which is 0 for an unknown queue. */
    public long next(String topic, int queueId) {
        ConsumeQueue queue = find(topic, queueId);
        return queue == null ? 0 : queue.next();
    }

    public int count() {
        return count.get();
    }

    /** Returns all queues, sorted by topic and id. */
    public List<ConsumeQueue> all() {
        List<ConsumeQueue> queues = new ArrayList<>();
        new TreeSet<>(topics.keySet()).forEach(topic -> queues.addAll(of(topic)));
        return queues;
    }

    public List<ConsumeQueue> of(String topic) {
        List<ConsumeQueue> queues = new ArrayList<>();
        var slots = topics.get(topic);
        for (int id = 0; slots != null && id < slots.length(); id++) {
            Slot slot = slots.get(id);
            if (slot != null) {
                queues.add(slot.queue);
            }
        }
        return queues;
    }

    @Nullable
    Slot slot(String topic, int queueId) {
        var slots = topics.get(topic);
        return slots == null || queueId < 0 || queueId >= slots.length() ? null : slots.get(queueId);
    }

    Slot put(ConsumeQueue queue) {
        var slots = topics.get(queue.topic());
        if (slots == null || queue.queueId() >= slots.length()) {
            var larger = new AtomicReferenceArray<@Nullable Slot>(2 * queue.queueId() + 4);
            for (int id = 0; slots != null && id < slots.length(); id++) {
                larger.set(id, slots.get(id));
            }
            slots = larger;
            topics.put(queue.topic(), slots);
        }
        Slot slot = new Slot(queue);
        if (slots.getAndSet(queue.queueId(), slot) == null) {
            count.incrementAndGet();
        }
        return slot;
    }

    void remove(String topic) {
        count.addAndGet(-of(topic).size());
        topics.remove(topic);
    }
}
