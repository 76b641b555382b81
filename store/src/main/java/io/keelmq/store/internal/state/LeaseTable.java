package io.keelmq.store.internal.state;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Holds the leases of shared pops in memory, by consumer group and queue, and orders them by deadline. The dispatcher
 * updates it, and any thread may read it.
 */
public final class LeaseTable {
    /** The heap that a block takes besides its runs. */
    private static final int BLOCK_BYTES = 200;

    /** The leases of one group in one queue: how many there are, and the lowest offset. */
    public record Summary(long count, long firstOffset) {}

    /**
     * Some leases from the table.
     *
     * @param position the CommitLog offset of the last record that started or extended one of them
     */
    public record Selection(List<LeaseBlock.Entry> entries, long position) {}

    private record Slot(OffsetKey key, LeaseBlock block, long dueMillis, long position, long serial) {}

    private static final class QueueLeases {
        final OffsetKey key;
        final NavigableMap<Long, Slot> byFirstOffset = new TreeMap<>();
        long count;

        QueueLeases(OffsetKey key) {
            this.key = key;
        }
    }

    private final Map<OffsetKey, QueueLeases> queues = new HashMap<>();
    private final NavigableSet<Slot> byDue =
            new TreeSet<>(Comparator.comparingLong(Slot::dueMillis).thenComparingLong(Slot::serial));
    private long serial;
    private long count;
    private long bytes;

    LeaseTable() {}

    /** Adds leases, which replace those on the same offsets. */
    synchronized void put(OffsetKey key, LeaseBlock block, long position) {
        Slot old = slotOf(key, block.firstOffset());
        replace(key, old, old == null ? block : old.block().with(block), position);
    }

    synchronized void end(OffsetKey key, long firstOffset, long offsets) {
        Slot old = slotOf(key, firstOffset);
        if (old != null) {
            replace(key, old, old.block().without(offsets), old.position());
        }
    }

    synchronized void removeIf(Predicate<OffsetKey> which) {
        for (QueueLeases queue : List.copyOf(queues.values())) {
            if (which.test(queue.key)) {
                List.copyOf(queue.byFirstOffset.keySet()).forEach(first -> end(queue.key, first, -1L));
            }
        }
    }

    private @Nullable Slot slotOf(OffsetKey key, long offset) {
        QueueLeases queue = queues.get(key);
        return queue == null ? null : queue.byFirstOffset.get(LeaseBlock.firstOffsetOf(offset));
    }

    private void replace(OffsetKey key, @Nullable Slot old, LeaseBlock block, long position) {
        QueueLeases queue = queues.computeIfAbsent(key, QueueLeases::new);
        if (old != null) {
            byDue.remove(old);
            account(queue, old.block(), -1);
        }
        if (block.offsets() != 0) {
            Slot slot = new Slot(queue.key, block, block.dueMillis(), position, serial++);
            queue.byFirstOffset.put(block.firstOffset(), slot);
            byDue.add(slot);
            account(queue, block, 1);
        } else {
            queue.byFirstOffset.remove(block.firstOffset());
        }
        if (queue.count == 0) {
            queues.remove(key);
        }
    }

    private void account(QueueLeases queue, LeaseBlock block, long sign) {
        long leases = sign * Long.bitCount(block.offsets());
        queue.count += leases;
        count += leases;
        bytes += sign * (BLOCK_BYTES + block.runBytes());
    }

    synchronized void addSnapshotTo(List<StateChange> changes) {
        byDue.forEach(slot -> changes.add(new StateChange.PutLeases(slot.key(), slot.block())));
    }

    /** Returns whether this very lease is open, and has not been replaced by an extension or a later pop. */
    public synchronized boolean has(Lease lease) {
        Slot slot = slotOf(lease.key(), lease.offset());
        return slot != null && slot.block().has(lease.offset(), lease.popTimeMillis());
    }

    /** Like {@link #has(Lease)}, but the lease must also still have this deadline. */
    public synchronized boolean has(LeaseBlock.Entry entry) {
        Slot slot = slotOf(entry.lease().key(), entry.lease().offset());
        return slot != null && slot.block().has(entry);
    }

    /** Returns a bitmap of the leased offsets in the block that this offset belongs to. */
    public synchronized long offsetsAround(OffsetKey key, long offset) {
        Slot slot = slotOf(key, offset);
        return slot == null ? 0 : slot.block().offsets();
    }

    public boolean isLeased(OffsetKey key, long offset) {
        return (offsetsAround(key, offset) & LeaseBlock.bitOf(offset)) != 0;
    }

    public synchronized Map<OffsetKey, Summary> summaries() {
        Map<OffsetKey, Summary> summaries = new HashMap<>();
        queues.forEach((key, queue) -> {
            LeaseBlock first = queue.byFirstOffset.firstEntry().getValue().block();
            summaries.put(
                    key, new Summary(queue.count, first.firstOffset() + Long.numberOfTrailingZeros(first.offsets())));
        });
        return summaries;
    }

    /** Selects about {@code max} of the leases whose deadline has come, the most overdue first. */
    public synchronized Selection dueBy(long nowMillis, int max) {
        return select(byDue, slot -> slot.dueMillis() <= nowMillis, entry -> entry.untilMillis() <= nowMillis, max);
    }

    /** Selects about {@code max} of a queue's leases before an offset, the oldest messages first. */
    public synchronized Selection before(OffsetKey key, long offset, int max) {
        QueueLeases queue = queues.get(key);
        return select(
                queue == null ? List.of() : queue.byFirstOffset.values(),
                slot -> slot.block().firstOffset() < offset,
                entry -> entry.lease().offset() < offset,
                max);
    }

    private static Selection select(
            Iterable<Slot> slots, Predicate<Slot> mayHaveAny, Predicate<LeaseBlock.Entry> which, int max) {
        List<LeaseBlock.Entry> entries = new ArrayList<>();
        long position = -1;
        for (Slot slot : slots) {
            if (entries.size() >= max || !mayHaveAny.test(slot)) {
                break;
            }
            slot.block().entries(slot.key()).stream().filter(which).forEach(entries::add);
            position = Math.max(position, slot.position());
        }
        return new Selection(entries, position);
    }

    /** Returns the earliest deadline, or {@link PendingRecord#NEVER}. */
    public synchronized long nextDueMillis() {
        return byDue.isEmpty() ? PendingRecord.NEVER : byDue.first().dueMillis();
    }

    public synchronized long count() {
        return count;
    }

    /** Returns about how much heap the table takes. */
    public synchronized long bytes() {
        return bytes;
    }
}
