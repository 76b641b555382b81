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
 * Decides when consumers see a dispatched message: at the end of the round or, under SYNC_FLUSH, once it is forced.
 * Seen any earlier, a power cut could give its offset to another message.
 */
public final class VisibilityTracker {
    private record Held(ConsumeQueue queue, long endOffset, long endPosition) {}

    private final LogWriter log;
    // The dispatcher's, until the round ends.
    private final List<QueueTable.Lane> changed = new ArrayList<>();
    private final List<Held> newlyHeld = new ArrayList<>();
    // Guarded by this.
    private final Deque<Held> held = new ArrayDeque<>();
    private final Set<ConsumeQueue> released = new LinkedHashSet<>();
    private QueueListener listener = (topic, queueId) -> {};

    public VisibilityTracker(LogWriter log) {
        this.log = log;
    }

    public synchronized void listen(QueueListener value) {
        listener = value;
    }

    void add(QueueTable.Lane lane, long endOffset, long endPosition, boolean sync) {
        long forced = log.flushed();
        if ((sync && endPosition > forced)
                || lane.heldUntilPosition > forced) { // the topic may just have changed its mode
            lane.heldUntilPosition = endPosition;
            newlyHeld.add(new Held(lane.queue, endOffset, endPosition));
            return;
        }
        lane.shownEnd = endOffset;
        if (!lane.changed) {
            lane.changed = true;
            changed.add(lane);
        }
    }

    synchronized void endRound() {
        for (QueueTable.Lane lane : changed) {
            lane.changed = false;
            lane.queue.showUpTo(lane.shownEnd);
            announce(lane.queue);
        }
        changed.clear();
        held.addAll(newlyHeld);
        newlyHeld.clear();
        releaseForced();
    }

    /** Any thread. */
    public synchronized void releaseForced() {
        long forced = log.flushed();
        while (!held.isEmpty() && held.getFirst().endPosition() <= forced) {
            Held message = held.removeFirst();
            message.queue().showUpTo(message.endOffset());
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
