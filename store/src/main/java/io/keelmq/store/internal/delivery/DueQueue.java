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
final class DueQueue {
    record Due(long dueMillis, long ticket, long position) implements Comparable<Due> {
        @Override
        public int compareTo(Due other) {
            return dueMillis != other.dueMillis
                    ? Long.compare(dueMillis, other.dueMillis)
                    : Long.compare(ticket, other.ticket);
        }
    }

    /** About 20 MiB. With more than this due at once, they go block by block, in rough order. */
    private static final int MAX_TICKETS = 1 << 19;

    private static final long RETRY_MILLIS = 1000;

    private final PendingIndex tickets;
    private final PendingReader waiting;
    private final RepairService healer;
    private final Dispatcher dispatcher;
    private PriorityQueue<Due> near = new PriorityQueue<>();

    DueQueue(PendingIndex tickets, PendingReader waiting, RepairService healer, Dispatcher dispatcher) {
        this.dispatcher = dispatcher;
        this.tickets = tickets;
        this.waiting = waiting;
        this.healer = healer;
    }

    /** Reads the blocks that may hold something near. Half the room is kept for what is due already. */
    void refill(long nowMillis) throws IOException {
        while (near.size() < MAX_TICKETS) {
            long horizon = near.size() < MAX_TICKETS / 2 ? nowMillis + PendingIndexBuilder.NEAR_MILLIS : nowMillis;
            PendingBlock loan = tickets.lendDueBy(horizon);
            if (loan == null) {
                return;
            }
            PendingBlock rest = loan;
            try {
                awaitEntries(loan);
                rest = keepNear(loan, horizon);
            } catch (DamagedQueueException e) {
                var unused = healer.repairFor(e);
                return;
            } finally {
                tickets.takeBack(rest);
            }
        }
    }

    /** The dispatcher opens a ticket a moment before it makes the entry, without which the record would pass for lost. */
    private void awaitEntries(PendingBlock loan) throws IOException {
        ConsumeQueue queue = waiting.queueOf(loan.firstTicket());
        if (queue == null
                || PendingRecord.offsetOf(loan.firstTicket()) + loan.open().length() > queue.next()) {
            dispatcher.catchUp();
        }
    }

    /** Returns the others. */
    private PendingBlock keepNear(PendingBlock loan, long horizon) throws IOException {
        ConsumeQueue queue = waiting.queueOf(loan.firstTicket());
        List<Due> found = new ArrayList<>();
        BitSet rest = new BitSet();
        long restDue = PendingRecord.NEVER;
        long restBytes = 0;
        QueueBlock entries = null;
        for (int bit = loan.open().nextSetBit(0); bit >= 0; bit = loan.open().nextSetBit(bit + 1)) {
            long ticket = loan.firstTicket() + bit;
            long offset = PendingRecord.offsetOf(ticket);
            if (queue == null || offset < queue.lowest() || offset >= queue.next()) {
                found.add(new Due(0, ticket, -1));
                continue;
            }
            entries = entries != null && offset < entries.endOffset()
                    ? entries
                    : queue.read(offset, PendingBlock.TICKETS - bit);
            long dueMillis = tickets.dueOf(ticket, entries.tagHash(offset));
            if (entries.isLost(offset)) {
                found.add(new Due(0, ticket, -1));
            } else if (dueMillis <= horizon) {
                found.add(new Due(dueMillis, ticket, entries.position(offset)));
            } else {
                rest.set(bit);
                restDue = Math.min(restDue, dueMillis);
                restBytes += entries.recordBytes(offset);
            }
        }
        near.addAll(found);
        return new PendingBlock(loan.firstTicket(), rest, restDue, restBytes);
    }

    /** Null if nothing is due. The ticket may have been settled meanwhile. */
    @Nullable
    Due poll(long nowMillis) {
        Due due = nextDueMillis() <= nowMillis ? near.poll() : null;
        if (due != null && near.isEmpty()) {
            near = new PriorityQueue<>(); // gives back what a burst made it take
        }
        return due;
    }

    /** Does nothing if the ticket has been settled or handed back to its block. */
    void putBack(Due due) {
        if (tickets.isLent(due.ticket())) {
            near.add(due);
        }
    }

    void postpone(Due due, long nowMillis) {
        near.add(new Due(nowMillis + RETRY_MILLIS, due.ticket(), due.position()));
    }

    long nextDueMillis() {
        Due first = near.peek();
        return first == null ? PendingRecord.NEVER : first.dueMillis();
    }
}
