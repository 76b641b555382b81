package io.keelmq.store.internal.delivery;

import io.keelmq.message.internal.Link;
import io.keelmq.message.internal.RecordView;
import io.keelmq.store.internal.state.Change;
import io.keelmq.store.internal.state.DeliveryState;
import io.keelmq.store.internal.state.Waiting;
import io.keelmq.store.internal.tickets.Tickets;
import java.io.IOException;

/**
 * Settles the pending records of deleted topics and groups, so that they do not count against the limit until they are due.
 * That reads every pending record, so it runs only when the limit is reached. The housekeeping thread's.
 */
public final class OrphanSweeper {
    private static final int RECORDS_PER_STEP = 1024;

    private final Decisions decisions;
    private final WaitingRecords waiting;
    private final Tickets tickets;
    private final DeliveryState state;
    private final WaitingLimit limit;
    private long sweptDeletion = -1;

    OrphanSweeper(
            Decisions decisions, WaitingRecords waiting, Tickets tickets, DeliveryState state, WaitingLimit limit) {
        this.decisions = decisions;
        this.waiting = waiting;
        this.tickets = tickets;
        this.state = state;
        this.limit = limit;
    }

    public void sweepIfNeeded() throws IOException {
        long lastDeletion = state.lastDeletion();
        if (lastDeletion <= sweptDeletion || limit.refusal() == null) {
            return;
        }
        for (int kind = 0; kind < Waiting.KINDS; kind++) {
            for (long next = Waiting.ticket(kind, 0); next != Link.NO_TICKET; ) {
                long from = next;
                next = decisions.take(() -> sweepSome(from));
            }
        }
        sweptDeletion = lastDeletion;
    }

    /** Returns the ticket to go on with. */
    private long sweepSome(long from) throws IOException {
        long ticket = tickets.nextOpen(from);
        for (int count = 0; ticket != Link.NO_TICKET && count < RECORDS_PER_STEP; count++) {
            RecordView record = waiting.read(ticket);
            if (record != null && waiting.destinationOf(record) == null) {
                decisions.add(new Change.Settle(ticket));
            }
            ticket = tickets.nextOpen(ticket + 1);
        }
        var unused = decisions.write();
        return ticket;
    }
}
