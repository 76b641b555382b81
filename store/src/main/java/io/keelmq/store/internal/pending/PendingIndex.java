package io.keelmq.store.internal.pending;

import io.keelmq.message.internal.RecordLink;
import io.keelmq.store.internal.state.PendingRecord;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Tracks which delayed messages, half messages and POP leases are still pending, with one bit each, in blocks ordered
 * by earliest due time. The dispatcher adds and settles records, and the timer claims those that are due soon.
 * Thread-safe.
 */
public final class PendingIndex {
    /** A due time that makes the timer read the block at its next step, and so count its bytes exactly. */
    private static final long RECOUNT = 0;

    /**
     * Format 1 kept counting settled records. A saved block with more bytes than this per open record is counted again.
     */
    private static final int PLAUSIBLE_RECORD_BYTES = 4096;

    private static final class Block {
        final long firstId;
        final BitSet open = new BitSet(PendingBlock.SIZE);

        /** The records that the timer has claimed. The next two fields exclude them. */
        final BitSet claimed = new BitSet(0);

        long dueMillis = PendingRecord.NEVER;
        long bytes;

        Block(long firstId) {
            this.firstId = firstId;
        }
    }

    private static final Comparator<Block> DUE_ORDER =
            Comparator.<Block>comparingLong(block -> block.dueMillis).thenComparingLong(block -> block.firstId);

    private final NavigableMap<Long, Block> byId = new TreeMap<>();
    /** One for each kind of record, so that a backlog of one kind does not hide the due records of another. */
    private final List<NavigableSet<Block>> byDue = Stream.<NavigableSet<Block>>generate(() -> new TreeSet<>(DUE_ORDER))
            .limit(PendingRecord.KINDS)
            .toList();

    /** Due times that override those in the ConsumeQueue. They are not saved. */
    private final Map<Long, Long> postponed = new HashMap<>();

    private final long[] counts = new long[PendingRecord.KINDS];
    private volatile long bytes;
    private volatile int blocks;

    public PendingIndex(List<PendingBlock> saved) {
        for (PendingBlock one : saved) {
            Block block = blockFor(one.firstId());
            block.open.or(one.open());
            int open = one.open().cardinality();
            counts[PendingRecord.kindOf(one.firstId())] += open;
            boolean doubtful = open < PendingBlock.SIZE && one.bytes() > (long) open * PLAUSIBLE_RECORD_BYTES;
            update(block, doubtful ? RECOUNT : one.dueMillis(), one.bytes());
        }
    }

    private static int bitOf(long pendingId) {
        return (int) (pendingId % PendingBlock.SIZE);
    }

    private Block blockFor(long pendingId) {
        Block block = byId.computeIfAbsent(pendingId - bitOf(pendingId), Block::new);
        blocks = byId.size();
        return block;
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // written only under the lock
    private void update(Block block, long dueMillis, long blockBytes) {
        if (dueMillis != block.dueMillis) {
            NavigableSet<Block> ofKind = byDue.get(PendingRecord.kindOf(block.firstId));
            ofKind.remove(block);
            block.dueMillis = dueMillis;
            if (dueMillis < PendingRecord.NEVER) {
                ofKind.add(block);
            }
        }
        bytes += blockBytes - block.bytes;
        block.bytes = blockBytes;
    }

    synchronized void open(long pendingId, long dueMillis, int recordBytes) {
        Block block = blockFor(pendingId);
        counts[PendingRecord.kindOf(pendingId)] += block.open.get(bitOf(pendingId)) ? 0 : 1;
        block.open.set(bitOf(pendingId));
        update(block, Math.min(block.dueMillis, dueMillis), block.bytes + recordBytes);
    }

    synchronized void settle(long pendingId) {
        Block block = byId.get(pendingId - bitOf(pendingId));
        if (block != null && block.open.get(bitOf(pendingId))) {
            counts[PendingRecord.kindOf(pendingId)]--;
            postponed.remove(pendingId);
            if (!block.claimed.get(bitOf(pendingId))) {
                // The record's size is only on disk, so subtract the average until the recount.
                int counted = block.open.cardinality() - block.claimed.cardinality();
                update(block, RECOUNT, block.bytes - block.bytes / counted);
            }
            block.open.clear(bitOf(pendingId));
            block.claimed.clear(bitOf(pendingId));
            if (block.open.isEmpty()) {
                update(block, PendingRecord.NEVER, 0);
                byId.remove(block.firstId);
                blocks = byId.size();
            }
        }
    }

    synchronized void clear() {
        byId.clear();
        byDue.forEach(NavigableSet::clear);
        postponed.clear();
        Arrays.fill(counts, 0);
        bytes = 0;
        blocks = 0;
    }

    public synchronized boolean isOpen(long pendingId) {
        Block block = byId.get(pendingId - bitOf(pendingId));
        return block != null && block.open.get(bitOf(pendingId));
    }

    /** Returns the first open pending id of the same kind from this one on, or {@link RecordLink#NO_PENDING_ID}. */
    public synchronized long nextOpen(long from) {
        long end = PendingRecord.id(PendingRecord.kindOf(from) + 1, 0);
        for (Block block : byId.subMap(from - bitOf(from), end).values()) {
            int bit = block.open.nextSetBit((int) Math.max(0, from - block.firstId));
            if (bit >= 0) {
                return block.firstId + bit;
            }
        }
        return RecordLink.NO_PENDING_ID;
    }

    /** Returns the first ids of the earliest blocks that may have unclaimed records due by this time. */
    public synchronized List<Long> blocksDueBy(int kind, long dueMillis, int max) {
        List<Long> firstIds = new ArrayList<>();
        for (Block block : byDue.get(kind)) {
            if (block.dueMillis > dueMillis || firstIds.size() == max) {
                break;
            }
            firstIds.add(block.firstId);
        }
        return firstIds;
    }

    /** Claims the unclaimed records of a block. Returns null if none of them can be due by this time. */
    public synchronized @Nullable PendingBlock claimIfDueBy(long firstId, long dueMillis) {
        Block block = byId.get(firstId);
        if (block == null || block.dueMillis > dueMillis) {
            return null;
        }
        BitSet claimed = (BitSet) block.open.clone();
        claimed.andNot(block.claimed);
        block.claimed.or(claimed);
        PendingBlock claim = new PendingBlock(block.firstId, claimed, block.dueMillis, block.bytes);
        update(block, PendingRecord.NEVER, 0);
        return claim;
    }

    /** Returns to the index the claimed records that are not due soon. */
    public synchronized void unclaim(PendingBlock rest) {
        Block block = byId.get(rest.firstId());
        if (block != null) {
            boolean someWereSettled = rest.open().stream().anyMatch(bit -> !block.open.get(bit));
            block.claimed.andNot(rest.open());
            long dueMillis = someWereSettled ? RECOUNT : Math.min(block.dueMillis, rest.dueMillis());
            update(block, dueMillis, block.bytes + rest.bytes());
        }
    }

    /** Returns a claimed record to the index, with a later due time. */
    public synchronized void postpone(long pendingId, long dueMillis, int recordBytes) {
        if (isClaimed(pendingId)) {
            postponed.put(pendingId, dueMillis);
            Block block = blockFor(pendingId);
            block.claimed.clear(bitOf(pendingId));
            update(block, Math.min(block.dueMillis, dueMillis), block.bytes + recordBytes);
        }
    }

    public synchronized boolean isClaimed(long pendingId) {
        Block block = byId.get(pendingId - bitOf(pendingId));
        return block != null && block.claimed.get(bitOf(pendingId));
    }

    /** Returns the stored due time, unless the record has been postponed. */
    public synchronized long dueOf(long pendingId, long storedDueMillis) {
        return postponed.isEmpty() ? storedDueMillis : postponed.getOrDefault(pendingId, storedDueMillis);
    }

    public synchronized List<PendingBlock> snapshot() {
        return byId.values().stream()
                .map(block -> new PendingBlock(
                        block.firstId,
                        (BitSet) block.open.clone(),
                        block.claimed.isEmpty() ? block.dueMillis : 0,
                        block.bytes))
                .toList();
    }

    public synchronized long count(int kind) {
        return counts[kind];
    }

    /**
     * Returns the size of the pending records that are not due soon. Just after a record is settled, it is an estimate.
     */
    public long bytes() {
        return bytes;
    }

    /** Returns the number of blocks, which determines the memory used. */
    public int blocks() {
        return blocks;
    }
}
