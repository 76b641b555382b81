package io.keelmq.store.internal.delivery;

import io.keelmq.commitlog.internal.disk.Time;
import io.keelmq.consumequeue.internal.DamagedQueueException;
import io.keelmq.message.internal.MessageDraft;
import io.keelmq.message.internal.MessageProperties;
import io.keelmq.message.internal.RecordLink;
import io.keelmq.message.internal.RecordView;
import io.keelmq.store.internal.pending.PendingIndexBuilder;
import io.keelmq.store.internal.read.TimeToLive;
import io.keelmq.store.internal.repair.DamagedRecordException;
import io.keelmq.store.internal.repair.RepairService;
import io.keelmq.store.internal.state.PendingRecord;
import io.keelmq.store.internal.state.StateChange;
import io.keelmq.store.internal.state.Topic;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The one timer: delivers delayed messages and retries, checks back on transactions, and ends POP leases. One thread. */
public final class DeliveryTimer {
    private static final Logger LOG = LoggerFactory.getLogger(DeliveryTimer.class);
    private static final int MAX_TICKETS_PER_STEP = 4096;

    /** The half messages of one step's check-backs are on the heap together. */
    private static final int MAX_CHECKED_BYTES_PER_STEP = 512 << 10;

    /** Each report of copies stays in the state as long as its log file, so there are few. */
    private static final int MAX_REPORTS_PER_FILE = 16;

    private final DeliveryWriter decisions;
    private final PendingReader waiting;
    private final DueQueue near;
    private final TransactionManager transactions;
    private final LeaseManager leases;
    private final RepairService healer;
    private final Time time;
    private final MessageDraft message = new MessageDraft();
    private final int logFileBytes;
    private long checkedBytes;

    /** The size of the copies that expired leases have caused since the last report. */
    private long retriedBytes;

    DeliveryTimer(
            DeliveryWriter decisions,
            PendingReader waiting,
            DueQueue near,
            TransactionManager transactions,
            LeaseManager leases,
            RepairService healer,
            Time time,
            int logFileBytes) {
        this.decisions = decisions;
        this.waiting = waiting;
        this.near = near;
        this.transactions = transactions;
        this.leases = leases;
        this.healer = healer;
        this.time = time;
        this.logFileBytes = logFileBytes;
    }

    /** Deals with some of what is due, and returns whether there is more. */
    public boolean fireSome() throws IOException {
        return decisions.runLocked(() -> {
            long nowMillis = time.epochMillis();
            near.refill(nowMillis);
            if (near.nextDueMillis() <= nowMillis) {
                decisions.requireSpace();
                fireDue(nowMillis);
            }
            return near.nextDueMillis() <= nowMillis;
        });
    }

    /** How long it can sleep, unless it is woken for a new ticket. */
    public long idleMillis() {
        return Math.min(PendingIndexBuilder.NEAR_MILLIS / 2, near.nextDueMillis() - time.epochMillis());
    }

    private void fireDue(long nowMillis) throws IOException {
        List<DueQueue.Due> taken = new ArrayList<>();
        List<Runnable> checks = new ArrayList<>();
        checkedBytes = 0;
        try {
            DueQueue.Due due;
            for (int count = 0;
                    count < MAX_TICKETS_PER_STEP
                            && checkedBytes < MAX_CHECKED_BYTES_PER_STEP
                            && !decisions.isLarge()
                            && (due = near.poll(nowMillis)) != null;
                    count++) {
                if (waiting.isOpen(due.ticket())) {
                    taken.add(due);
                    try {
                        fire(due, nowMillis, checks);
                    } catch (DamagedQueueException
                            | DamagedRecordException e) { // the others need not wait for its repair
                        var unused = healer.repairFor(e);
                        near.postpone(taken.remove(taken.size() - 1), nowMillis);
                    }
                }
            }
            List<DeliveryWriter.Location> written = decisions.write().places();
            checks.forEach(Runnable::run);
            reportRetries(written);
        } finally {
            taken.forEach(near::putBack);
        }
    }

    /** Keeps retries out of the size limit. Otherwise many leases that expire together would push out unread messages. */
    private void reportRetries(List<DeliveryWriter.Location> written) throws IOException {
        if (!written.isEmpty() && retriedBytes >= logFileBytes / MAX_REPORTS_PER_FILE) {
            decisions.add(new StateChange.Copied(written.get(written.size() - 1).position(), retriedBytes));
            retriedBytes = 0;
            var unused = decisions.write();
        }
    }

    private void fire(DueQueue.Due due, long nowMillis, List<Runnable> checks) throws IOException {
        RecordView record = waiting.read(due.ticket(), due.position());
        Topic destination = record == null ? null : waiting.destinationOf(record);
        if (record == null || destination == null) {
            decisions.add(new StateChange.Settle(due.ticket()));
            return;
        }
        boolean fits =
                switch (record.queueId()) {
                    case PendingRecord.TRANSACTIONS -> {
                        checkedBytes += record.size();
                        yield transactions.checkBack(record, destination, nowMillis, checks);
                    }
                    case PendingRecord.LEASES -> expire(record);
                    default -> deliver(record, destination, nowMillis);
                };
        if (!fits) {
            LOG.error(
                    "The message that waits at position {} is too large to be stored again; giving it up",
                    record.position());
            decisions.add(new StateChange.Settle(due.ticket()));
        }
    }

    private boolean expire(RecordView lease) throws IOException {
        int before = decisions.addedBytes();
        boolean fits = leases.runOut(lease);
        retriedBytes += decisions.addedBytes() - before;
        return fits;
    }

    private boolean deliver(RecordView record, Topic destination, long nowMillis) {
        PendingRecord.clearPending(message.copyFrom(record).link(RecordLink.settling(PendingRecord.idOf(record))));
        TimeToLive.mark(message);
        if (message.properties().value(MessageProperties.TIMER_OUT) != null) {
            message.properties().put(MessageProperties.TIMER_DEQUEUE, nowMillis);
        }
        return decisions.add(destination, PendingReader.queueIdIn(destination, record), message);
    }
}
