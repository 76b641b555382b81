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
        final long firstTicket;
        final BitSet open = new BitSet(PendingBlock.TICKETS);

        /** Those that the timer holds. The other two fields leave them out. */
        final BitSet lent = new BitSet(0);

        long dueMillis = PendingRecord.NEVER;
        long bytes;

        Block(long firstTicket) {
            this.firstTicket = firstTicket;
        }
    }

    private final NavigableMap<Long, Block> byTicket = new TreeMap<>();
    private final NavigableSet<Block> byDue = new TreeSet<>(
            Comparator.<Block>comparingLong(block -> block.dueMillis).thenComparingLong(block -> block.firstTicket));
    /** Due times that override those in the ConsumeQueue. They are not saved. */
    private final Map<Long, Long> postponed = new HashMap<>();

    private final long[] counts = new long[PendingRecord.KINDS];
    private volatile long bytes;
    private volatile int blocks;

    public PendingIndex(List<PendingBlock> saved) {
        for (PendingBlock one : saved) {
            Block block = blockFor(one.firstTicket());
            block.open.or(one.open());
            int open = one.open().cardinality();
            counts[PendingRecord.kindOf(one.firstTicket())] += open;
            boolean doubtful = open < PendingBlock.TICKETS && one.bytes() > (long) open * PLAUSIBLE_RECORD_BYTES;
            update(block, doubtful ? RECOUNT : one.dueMillis(), one.bytes());
        }
    }

    private static int bitOf(long ticket) {
        return (int) (ticket % PendingBlock.TICKETS);
    }

    private Block blockFor(long ticket) {
        Block block = byTicket.computeIfAbsent(ticket - bitOf(ticket), Block::new);
        blocks = byTicket.size();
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

    synchronized void open(long ticket, long dueMillis, int recordBytes) {
        Block block = blockFor(ticket);
        counts[PendingRecord.kindOf(ticket)] += block.open.get(bitOf(ticket)) ? 0 : 1;
        block.open.set(bitOf(ticket));
        update(block, Math.min(block.dueMillis, dueMillis), block.bytes + recordBytes);
    }

    synchronized void settle(long ticket) {
        Block block = byTicket.get(ticket - bitOf(ticket));
        if (block != null && block.open.get(bitOf(ticket))) {
            counts[PendingRecord.kindOf(ticket)]--;
            postponed.remove(ticket);
            if (!block.lent.get(
                    bitOf(ticket))) { // its size is only on disk, so the average stands in until the recount
                int counted = block.open.cardinality() - block.lent.cardinality();
                update(block, RECOUNT, block.bytes - block.bytes / counted);
            }
            block.open.clear(bitOf(ticket));
            block.lent.clear(bitOf(ticket));
            if (block.open.isEmpty()) {
                update(block, PendingRecord.NEVER, 0);
                byTicket.remove(block.firstTicket);
                blocks = byTicket.size();
            }
        }
    }

    synchronized void clear() {
        byTicket.clear();
        byDue.clear();
        postponed.clear();
        Arrays.fill(counts, 0);
        bytes = 0;
        blocks = 0;
    }

    public synchronized boolean isOpen(long ticket) {
        Block block = byTicket.get(ticket - bitOf(ticket));
        return block != null && block.open.get(bitOf(ticket));
    }

    /** The first open ticket of this one's kind from it on; {@link RecordLink#NO_PENDING_ID} if there is none. */
    public synchronized long nextOpen(long from) {
        long end = PendingRecord.id(PendingRecord.kindOf(from) + 1, 0);
        for (Block block : byTicket.subMap(from - bitOf(from), end).values()) {
            int bit = block.open.nextSetBit((int) Math.max(0, from - block.firstTicket));
            if (bit >= 0) {
                return block.firstTicket + bit;
            }
        }
        return RecordLink.NO_PENDING_ID;
    }

    /** Lends all of the earliest block that the timer does not hold yet; null if none may be due by this time. */
    public synchronized @Nullable PendingBlock lendDueBy(long dueMillis) {
        Block block = byDue.isEmpty() ? null : byDue.first();
        if (block == null || block.dueMillis > dueMillis) {
            return null;
        }
        BitSet lent = (BitSet) block.open.clone();
        lent.andNot(block.lent);
        block.lent.or(lent);
        PendingBlock loan = new PendingBlock(block.firstTicket, lent, block.dueMillis, block.bytes);
        update(block, PendingRecord.NEVER, 0);
        return loan;
    }

    /** Takes back the part of a loan that is not near. */
    public synchronized void takeBack(PendingBlock rest) {
        Block block = byTicket.get(rest.firstTicket());
        if (block != null) {
            block.lent.andNot(rest.open());
            update(block, Math.min(block.dueMillis, rest.dueMillis()), block.bytes + rest.bytes());
        }
    }

    /** Takes back a lent ticket that stays open, to lend it again at this time. */
    public synchronized void postpone(long ticket, long dueMillis, int recordBytes) {
        if (isLent(ticket)) {
            postponed.put(ticket, dueMillis);
            Block block = blockFor(ticket);
            block.lent.clear(bitOf(ticket));
            update(block, Math.min(block.dueMillis, dueMillis), block.bytes + recordBytes);
        }
    }

    public synchronized boolean isLent(long ticket) {
        Block block = byTicket.get(ticket - bitOf(ticket));
        return block != null && block.lent.get(bitOf(ticket));
    }

    /** The due time of its queue entry, unless it has been postponed. */
    public synchronized long dueOf(long ticket, long storedDueMillis) {
        return postponed.isEmpty() ? storedDueMillis : postponed.getOrDefault(ticket, storedDueMillis);
    }

    public synchronized List<PendingBlock> snapshot() {
        return byTicket.values().stream()
                .map(block -> new PendingBlock(
                        block.firstTicket,
                        (BitSet) block.open.clone(),
                        block.lent.isEmpty() ? block.dueMillis : 0,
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
