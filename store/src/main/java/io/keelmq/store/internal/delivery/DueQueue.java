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

/**
 * Keeps the pending records of one kind that are due within a second, ordered by due time. Only the timer uses it, and
 * without the delivery lock.
 */
public final class DueQueue {
    record Due(long dueMillis, long pendingId, long position) implements Comparable<Due> {
        @Override
        public int compareTo(Due other) {
            return dueMillis != other.dueMillis
                    ? Long.compare(dueMillis, other.dueMillis)
                    : Long.compare(pendingId, other.pendingId);
        }
    }

    /** About 20 MiB. If more timers are due at once, they are delivered block by block, in approximate order. */
    private static final int MAX_TIMERS = 1 << 19;

    /** The order of transaction checks and of expiring leases matters less. */
    private static final int MAX_OTHER_RECORDS = 1 << 14;

    private static final long RETRY_MILLIS = 1000;

    private final int kind;
    private final int maxRecords;
    private final PendingIndex pendingIndex;
    private final PendingReader pendingReader;
    private final RepairService repairService;
    private final Dispatcher dispatcher;
    private PriorityQueue<Due> dueQueue = new PriorityQueue<>();

    public DueQueue(
            int kind,
            PendingIndex pendingIndex,
            PendingReader pendingReader,
            RepairService repairService,
            Dispatcher dispatcher) {
        this.kind = kind;
        this.maxRecords = kind == PendingRecord.TIMERS ? MAX_TIMERS : MAX_OTHER_RECORDS;
        this.dispatcher = dispatcher;
        this.pendingIndex = pendingIndex;
        this.pendingReader = pendingReader;
        this.repairService = repairService;
    }

    /**
     * Loads the blocks that may have records due soon. Half of the capacity is reserved for records that are already
     * due.
     */
    void refill(long nowMillis) throws IOException {
        if (dueQueue.size() >= maxRecords) {
            return;
        }
        // The blocks are listed first, because one whose records keep being settled would be due again and again.
        for (long firstId : pendingIndex.blocksDueBy(kind, horizon(nowMillis), maxRecords)) {
            if (dueQueue.size() >= maxRecords) {
                return;
            }
            long horizon = horizon(nowMillis);
            PendingBlock claim = pendingIndex.claimIfDueBy(firstId, horizon);
            if (claim == null) {
                continue;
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

    private long horizon(long nowMillis) {
        return dueQueue.size() < maxRecords / 2 ? nowMillis + PendingIndexBuilder.LOOK_AHEAD_MILLIS : nowMillis;
    }

    /**
     * The dispatcher updates the pending index just before the ConsumeQueue. A record without an entry would look lost.
     */
    private void awaitEntries(PendingBlock claim) throws IOException {
        ConsumeQueue queue = pendingReader.queueOf(claim.firstId());
        if (queue == null
                || PendingRecord.offsetOf(claim.firstId()) + claim.open().length() > queue.next()) {
            dispatcher.catchUp();
        }
    }

    /** Enqueues the block's records that are due by the horizon, and returns the others. */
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

    /** Returns the next due record, or null if none is due. It may have been settled meanwhile. */
    @Nullable
    Due poll(long nowMillis) {
        Due due = nextDueMillis() <= nowMillis ? dueQueue.poll() : null;
        if (due != null && dueQueue.isEmpty()) {
            dueQueue = new PriorityQueue<>(); // frees the array that a burst has grown
        }
        return due;
    }

    /** Enqueues a record again, unless it was settled or returned to the pending index. */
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
