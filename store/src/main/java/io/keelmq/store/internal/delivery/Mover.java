package io.keelmq.store.internal.delivery;

import io.keelmq.message.internal.Link;
import io.keelmq.message.internal.MessageDraft;
import io.keelmq.message.internal.RecordView;
import io.keelmq.store.internal.state.Change;
import io.keelmq.store.internal.state.Topic;
import io.keelmq.store.internal.state.Waiting;
import io.keelmq.store.internal.tickets.Tickets;
import java.io.IOException;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Writes forward what still waits in log files that are about to expire. The housekeeping thread's. */
public final class Mover {
    private static final Logger LOG = LoggerFactory.getLogger(Mover.class);

    private final Decisions decisions;
    private final WaitingRecords waiting;
    private final Tickets tickets;
    private final Leases leases;
    private final Transactions transactions;
    private final BooleanSupplier mayExpire;
    private final int fileBytes;
    private final MessageDraft message = new MessageDraft();
    private long movedBytes;

    /** {@code mayExpire} is false while the log holds waiting messages that have no ticket yet. */
    public Mover(
            Decisions decisions,
            WaitingRecords waiting,
            Tickets tickets,
            Leases leases,
            Transactions transactions,
            BooleanSupplier mayExpire,
            int fileBytes) {
        this.decisions = decisions;
        this.waiting = waiting;
        this.tickets = tickets;
        this.leases = leases;
        this.transactions = transactions;
        this.mayExpire = mayExpire;
        this.fileBytes = fileBytes;
    }

    /** Empties files in order, but moves about a file's worth at most, and returns up to where they may go. */
    public long moveOutOf(long from, long to) throws IOException {
        if (!mayExpire.getAsBoolean()) {
            return from;
        }
        movedBytes = 0;
        long end = from - from % fileBytes;
        while (end < to && movedBytes < fileBytes / 2) {
            end += fileBytes;
            move(Waiting.TIMERS, end);
            move(Waiting.TRANSACTIONS, end);
        }
        leases.expectExpiryBelow(end);
        move(Waiting.LEASES, end);
        return end;
    }

    /** The size of the copies that the last {@link #moveOutOf} wrote. */
    public long movedBytes() {
        return movedBytes;
    }

    private void move(int kind, long end) throws IOException {
        for (long next = Waiting.ticket(kind, 0); next != Link.NO_TICKET; ) {
            long from = next;
            next = decisions.take(() -> moveSome(from, end));
        }
    }

    /** Returns the ticket to go on with. */
    private long moveSome(long from, long end) throws IOException {
        boolean any = false;
        long ticket = tickets.nextOpen(from);
        for (int count = 0; ticket != Link.NO_TICKET && count < 4096 && !decisions.isLarge(); count++) {
            RecordView record = waiting.read(ticket);
            Topic destination = record == null ? null : waiting.destinationOf(record);
            if (record != null && record.position() >= end && record.queueId() != Waiting.LEASES) {
                ticket = Link.NO_TICKET;
                break;
            }
            if (record == null || destination == null) {
                decisions.add(new Change.Settle(ticket));
            } else {
                any |= moveIfNeeded(record, destination, end);
            }
            ticket = tickets.nextOpen(ticket + 1);
        }
        var unused = any ? decisions.writeAndForce() : decisions.write();
        return ticket;
    }

    /** A young lease may point at an old message, which it then takes in. */
    private boolean moveIfNeeded(RecordView record, Topic destination, long end) throws IOException {
        RecordView leased =
                record.queueId() == Waiting.LEASES && record.bodyBytes() == 0 ? leases.messageOf(record) : null;
        boolean takesIn = leased != null && leased.position() < end;
        if (record.position() >= end && !takesIn) {
            return false;
        }
        message.copy(record);
        long dueMillis = record.queueId() == Waiting.TRANSACTIONS
                ? transactions.addChecksTo(message, record)
                : Waiting.dueOf(record);
        Waiting.succeed(message, record, dueMillis);
        if (leased != null && takesIn) {
            message.body(leased.copy());
            movedBytes += leased.size();
        }
        movedBytes += record.size();
        if (!decisions.addWaiting(record.queueId(), destination, message)) {
            LOG.error(
                    "The message that waits at position {} is too large to be moved; giving it up", record.position());
            decisions.add(new Change.Settle(Waiting.ticketOf(record)));
        }
        return true;
    }
}
