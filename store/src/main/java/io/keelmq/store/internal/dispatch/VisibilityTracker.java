package io.keelmq.store.internal.dispatch;

import io.keelmq.commitlog.internal.LogWriter;
import io.keelmq.consumequeue.internal.ConsumeQueue;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * Makes dispatched messages visible to consumers: after each batch that the dispatcher reads or, under SYNC_FLUSH, once
 * they are flushed. If they were visible earlier, a power loss could give a consumed offset to another message.
 */
public final class VisibilityTracker {
    private record Unflushed(ConsumeQueue queue, long endOffset, long endPosition) {}

    private final LogWriter log;
    // Used only by the dispatcher, within a round.
    private final List<QueueTable.Slot> changed = new ArrayList<>();
    private final List<Unflushed> newlyAwaitingFlush = new ArrayList<>();
    // Guarded by this.
    private final Deque<Unflushed> awaitingFlush = new ArrayDeque<>();
    private final Set<ConsumeQueue> released = new LinkedHashSet<>();
    private QueueListener listener = (topic, queueId) -> {};

    public VisibilityTracker(LogWriter log) {
        this.log = log;
    }

    public synchronized void listen(QueueListener value) {
        listener = value;
    }

    void add(QueueTable.Slot slot, long endOffset, long endPosition, boolean sync) {
        long flushed = log.flushed();
        if ((sync && endPosition > flushed) || slot.hiddenUntilPosition > flushed) {
            // The topic's flush mode may just have changed.
            slot.hiddenUntilPosition = endPosition;
            newlyAwaitingFlush.add(new Unflushed(slot.queue, endOffset, endPosition));
            return;
        }
        slot.visibleEnd = endOffset;
        if (!slot.changed) {
            slot.changed = true;
            changed.add(slot);
        }
    }

    synchronized void endRound() {
        for (QueueTable.Slot slot : changed) {
            slot.changed = false;
            slot.queue.makeVisibleUpTo(slot.visibleEnd);
            announce(slot.queue);
        }
        changed.clear();
        awaitingFlush.addAll(newlyAwaitingFlush);
        newlyAwaitingFlush.clear();
        releaseFlushed();
    }

    /** Thread-safe. */
    public synchronized void releaseFlushed() {
        long flushed = log.flushed();
        while (!awaitingFlush.isEmpty() && awaitingFlush.getFirst().endPosition() <= flushed) {
            Unflushed message = awaitingFlush.removeFirst();
            message.queue().makeVisibleUpTo(message.endOffset());
            released.add(message.queue());
        }
        for (Iterator<ConsumeQueue> queues = released.iterator(); queues.hasNext(); queues.remove()) {
            announce(queues.next());
        }
    }

    synchronized void announce(ConsumeQueue queue) {
        listener.onVisible(queue.topic(), queue.queueId());
    }
}
