package io.keelmq.store.internal.delivery;

import io.keelmq.consumequeue.internal.ConsumeQueue;
import io.keelmq.consumequeue.internal.DamagedQueueException;
import io.keelmq.consumequeue.internal.QueueBlock;
import io.keelmq.store.internal.dispatch.Dispatcher;
import io.keelmq.store.internal.pending.PendingBlock;
import io.keelmq.store.internal.pending.PendingIndex;
import io.keelmq.store.internal.pending.PendingIndexBuilder;
import io.keelmq.store.internal.repair.RepairService;
import io.keelmq.store.internal.state.PendingRecord;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;

/** The tickets that are due within a second, in order. Only within a decision. */
public final class DueQueue {
    record Due(long dueMillis, long pendingId, long position) implements Comparable<Due> {
        @Override
        public int compareTo(Due other) {
            return dueMillis != other.dueMillis
                    ? Long.compare(dueMillis, other.dueMillis)
                    : Long.compare(pendingId, other.pendingId);
        }
    }

    /** About 20 MiB. With more than this due at once, they go block by block, in rough order. */
    private static final int MAX_RECORDS = 1 << 19;

    private static final long RETRY_MILLIS = 1000;

    private final PendingIndex pendingIndex;
    private final PendingReader pendingReader;
    private final RepairService repairService;
    private final Dispatcher dispatcher;
    private PriorityQueue<Due> dueQueue = new PriorityQueue<>();

    public DueQueue(
            PendingIndex pendingIndex,
            PendingReader pendingReader,
            RepairService repairService,
            Dispatcher dispatcher) {
        this.dispatcher = dispatcher;
        this.pendingIndex = pendingIndex;
        this.pendingReader = pendingReader;
        this.repairService = repairService;
    }

    /** Reads the blocks that may hold something near. Half the room is kept for what is due already. */
    void refill(long nowMillis) throws IOException {
        while (dueQueue.size() < MAX_RECORDS) {
            long horizon =
                    dueQueue.size() < MAX_RECORDS / 2 ? nowMillis + PendingIndexBuilder.LOOK_AHEAD_MILLIS : nowMillis;
            PendingBlock claim = pendingIndex.claimDueBy(horizon);
            if (claim == null) {
                return;
            }
            PendingBlock rest = claim;
            try {
                awaitEntries(claim);
                rest = enqueueDue(claim, horizon);
            } catch (DamagedQueueException e) {
                var unused = repairService.repairFor(e);
                return;
            } finally {
                pendingIndex.unclaim(rest);
            }
        }
    }

    /** The dispatcher opens a ticket a moment before it makes the entry, without which the record would pass for lost. */
    private void awaitEntries(PendingBlock claim) throws IOException {
        ConsumeQueue queue = pendingReader.queueOf(claim.firstId());
        if (queue == null
                || PendingRecord.offsetOf(claim.firstId()) + claim.open().length() > queue.next()) {
            dispatcher.catchUp();
        }
    }

    /** Returns the others. */
    private PendingBlock enqueueDue(PendingBlock claim, long horizon) throws IOException {
        ConsumeQueue queue = pendingReader.queueOf(claim.firstId());
        List<Due> found = new ArrayList<>();
        BitSet rest = new BitSet();
        long restDue = PendingRecord.NEVER;
        long restBytes = 0;
        QueueBlock entries = null;
        for (int bit = claim.open().nextSetBit(0); bit >= 0; bit = claim.open().nextSetBit(bit + 1)) {
            long pendingId = claim.firstId() + bit;
            long offset = PendingRecord.offsetOf(pendingId);
            if (queue == null || offset < queue.minOffset() || offset >= queue.next()) {
                found.add(new Due(0, pendingId, -1));
                continue;
            }
            entries = entries != null && offset < entries.endOffset()
                    ? entries
                    : queue.read(offset, PendingBlock.SIZE - bit);
            long dueMillis = pendingIndex.dueOf(pendingId, entries.tagHash(offset));
            if (entries.isLost(offset)) {
                found.add(new Due(0, pendingId, -1));
            } else if (dueMillis <= horizon) {
                found.add(new Due(dueMillis, pendingId, entries.position(offset)));
            } else {
                rest.set(bit);
                restDue = Math.min(restDue, dueMillis);
                restBytes += entries.recordBytes(offset);
            }
        }
        dueQueue.addAll(found);
        return new PendingBlock(claim.firstId(), rest, restDue, restBytes);
    }

    /** Null if nothing is due. The ticket may have been settled meanwhile. */
    @Nullable
    Due poll(long nowMillis) {
        Due due = nextDueMillis() <= nowMillis ? dueQueue.poll() : null;
        if (due != null && dueQueue.isEmpty()) {
            dueQueue = new PriorityQueue<>(); // gives back what a burst made it take
        }
        return due;
    }

    /** Does nothing if the ticket has been settled or handed back to its block. */
    void putBack(Due due) {
        if (pendingIndex.isClaimed(due.pendingId())) {
            dueQueue.add(due);
        }
    }

    void postpone(Due due, long nowMillis) {
        dueQueue.add(new Due(nowMillis + RETRY_MILLIS, due.pendingId(), due.position()));
    }

    long nextDueMillis() {
        Due first = dueQueue.peek();
        return first == null ? PendingRecord.NEVER : first.dueMillis();
    }
}
