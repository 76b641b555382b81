package io.keelmq.store.internal.pending;

import io.keelmq.message.internal.RecordLink;
import io.keelmq.store.internal.state.PendingRecord;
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
import org.jspecify.annotations.Nullable;

/**
 * The open tickets, as a bit each, in blocks that are ordered by their earliest due time. The dispatcher opens and
 * settles them; the timer borrows those that are near. Any thread.
 */
public final class PendingIndex {
    /** As a block's due time: the timer reads the block at its next step, and so counts its bytes exactly. */
    private static final long RECOUNT = 0;

    /** Format 1 went on counting settled records. Saved blocks with more than this for each open ticket are counted anew. */
    private static final int PLAUSIBLE_RECORD_BYTES = 4096;

    private static final class Block {
        final long firstId;
        final BitSet open = new BitSet(PendingBlock.SIZE);

        /** Those that the timer holds. The other two fields leave them out. */
        final BitSet claimed = new BitSet(0);

        long dueMillis = PendingRecord.NEVER;
        long bytes;

        Block(long firstId) {
            this.firstId = firstId;
        }
    }

    private final NavigableMap<Long, Block> byId = new TreeMap<>();
    private final NavigableSet<Block> byDue = new TreeSet<>(
            Comparator.<Block>comparingLong(block -> block.dueMillis).thenComparingLong(block -> block.firstId));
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
            byDue.remove(block);
            block.dueMillis = dueMillis;
            if (dueMillis < PendingRecord.NEVER) {
                byDue.add(block);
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
            if (!block.claimed.get(
                    bitOf(pendingId))) { // its size is only on disk, so the average stands in until the recount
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
        byDue.clear();
        postponed.clear();
        Arrays.fill(counts, 0);
        bytes = 0;
        blocks = 0;
    }

    public synchronized boolean isOpen(long pendingId) {
        Block block = byId.get(pendingId - bitOf(pendingId));
        return block != null && block.open.get(bitOf(pendingId));
    }

    /** The first open ticket of this one's kind from it on; {@link RecordLink#NO_PENDING_ID} if there is none. */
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

    /** Lends all of the earliest block that the timer does not hold yet; null if none may be due by this time. */
    public synchronized @Nullable PendingBlock claimDueBy(long dueMillis) {
        Block block = byDue.isEmpty() ? null : byDue.first();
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

    /** Takes back the part of a loan that is not near. */
    public synchronized void unclaim(PendingBlock rest) {
        Block block = byId.get(rest.firstId());
        if (block != null) {
            block.claimed.andNot(rest.open());
            update(block, Math.min(block.dueMillis, rest.dueMillis()), block.bytes + rest.bytes());
        }
    }

    /** Takes back a lent ticket that stays open, to lend it again at this time. */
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

    /** The due time of its queue entry, unless it has been postponed. */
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

    /** What the open records take that are not due soon. For a moment after a ticket is settled it is an estimate. */
    public long bytes() {
        return bytes;
    }

    /** What the memory follows. */
    public int blocks() {
        return blocks;
    }
}
