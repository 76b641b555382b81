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

/**
 * Handles pending records when they are due: delivers delayed messages and retries, checks undecided transactions, and
 * expires POP leases. Not thread-safe.
 */
public final class DeliveryTimer {
    private static final Logger LOG = LoggerFactory.getLogger(DeliveryTimer.class);
    private static final int MAX_RECORDS_PER_STEP = 4096;

    /** The half messages that one step checks are all on the heap at once. */
    private static final int MAX_CHECKED_BYTES_PER_STEP = 512 << 10;

    /** Each {@link StateChange.Copied} stays in the state until its log file expires, so their number is limited. */
    private static final int MAX_REPORTS_PER_FILE = 16;

    private final DeliveryWriter deliveryWriter;
    private final PendingReader pendingReader;
    private final DueQueue dueQueue;
    private final TransactionManager transactions;
    private final LeaseManager leases;
    private final LeaseExporter exporter;
    private final RepairService repairService;
    private final Time time;
    private final MessageDraft message = new MessageDraft();
    private final int logFileBytes;
    private long checkedBytes;

    /** The size of the copies that expired leases have caused since the last report. */
    private long retriedBytes;

    public DeliveryTimer(
            DeliveryWriter deliveryWriter,
            PendingReader pendingReader,
            DueQueue dueQueue,
            TransactionManager transactions,
            LeaseManager leases,
            LeaseExporter exporter,
            RepairService repairService,
            Time time,
            int logFileBytes) {
        this.deliveryWriter = deliveryWriter;
        this.pendingReader = pendingReader;
        this.dueQueue = dueQueue;
        this.transactions = transactions;
        this.leases = leases;
        this.exporter = exporter;
        this.repairService = repairService;
        this.time = time;
        this.logFileBytes = logFileBytes;
    }

    /** Handles some of the due records, and returns whether there are more. */
    public boolean fireSome() throws IOException {
        return fireRecords() || exportExpiredLeases();
    }

    /** Runs only while no record is due, so that a million expired leases do not queue up in front of a timer. */
    private boolean exportExpiredLeases() throws IOException {
        LeaseExporter.Step step = exporter.exportDue(time.epochMillis());
        retriedBytes += step.bytes();
        return step.bytes() > 0;
    }

    private boolean fireRecords() throws IOException {
        return deliveryWriter.runLocked(() -> {
            long nowMillis = time.epochMillis();
            dueQueue.refill(nowMillis);
            if (dueQueue.nextDueMillis() <= nowMillis) {
                deliveryWriter.requireSpace();
                fireDue(nowMillis);
            }
            return dueQueue.nextDueMillis() <= nowMillis;
        });
    }

    /** Returns how long the timer thread may sleep, unless a new pending record wakes it. */
    public long idleMillis() {
        return Math.min(
                PendingIndexBuilder.LOOK_AHEAD_MILLIS / 2,
                Math.min(dueQueue.nextDueMillis(), exporter.table().nextDueMillis()) - time.epochMillis());
    }

    private void fireDue(long nowMillis) throws IOException {
        List<DueQueue.Due> taken = new ArrayList<>();
        List<Runnable> checks = new ArrayList<>();
        checkedBytes = 0;
        try {
            DueQueue.Due due;
            for (int count = 0;
                    count < MAX_RECORDS_PER_STEP
                            && checkedBytes < MAX_CHECKED_BYTES_PER_STEP
                            && !deliveryWriter.isLarge()
                            && (due = dueQueue.poll(nowMillis)) != null;
                    count++) {
                if (pendingReader.isOpen(due.pendingId())) {
                    taken.add(due);
                    try {
                        fire(due, nowMillis, checks);
                    } catch (DamagedQueueException | DamagedRecordException e) {
                        // Other records need not wait for this repair.
                        var unused = repairService.repairFor(e);
                        dueQueue.postpone(taken.remove(taken.size() - 1), nowMillis);
                    }
                }
            }
            List<DeliveryWriter.Location> written = deliveryWriter.write().locations();
            checks.forEach(Runnable::run);
            reportRetries(written);
        } finally {
            taken.forEach(dueQueue::putBack);
        }
    }

    /**
     * Excludes retries from the log's size limit. Otherwise many leases that expire together would push out unread
     * messages.
     */
    private void reportRetries(List<DeliveryWriter.Location> written) throws IOException {
        if (!written.isEmpty() && retriedBytes >= logFileBytes / MAX_REPORTS_PER_FILE) {
            deliveryWriter.add(
                    new StateChange.Copied(written.get(written.size() - 1).position(), retriedBytes));
            retriedBytes = 0;
            var unused = deliveryWriter.write();
        }
    }

    private void fire(DueQueue.Due due, long nowMillis, List<Runnable> checks) throws IOException {
        RecordView record = pendingReader.read(due.pendingId(), due.position());
        Topic destination = record == null ? null : pendingReader.destinationOf(record);
        if (record == null || destination == null) {
            deliveryWriter.add(new StateChange.Settle(due.pendingId()));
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
                    "The pending message at position {} is too large to be stored again, and is dropped",
                    record.position());
            deliveryWriter.add(new StateChange.Settle(due.pendingId()));
        }
    }

    private boolean expire(RecordView lease) throws IOException {
        int before = deliveryWriter.addedBytes();
        boolean fits = leases.expire(lease);
        retriedBytes += deliveryWriter.addedBytes() - before;
        return fits;
    }

    private boolean deliver(RecordView record, Topic destination, long nowMillis) {
        PendingRecord.clearPending(message.copyFrom(record).link(RecordLink.settling(PendingRecord.idOf(record))));
        TimeToLive.mark(message);
        if (message.properties().value(MessageProperties.TIMER_OUT) != null) {
            message.properties().put(MessageProperties.TIMER_DEQUEUE, nowMillis);
        }
        return deliveryWriter.add(destination, PendingReader.queueIdIn(destination, record), message);
    }
}
