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
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Handles pending records when they are due: delivers delayed messages and retries, checks undecided transactions, and
 * expires POP leases. The three kinds take turns, so that a backlog of one does not delay the others. It reads the records
 * before it takes the delivery lock. Not thread-safe.
 */
public final class DeliveryTimer {
    private static final Logger LOG = LoggerFactory.getLogger(DeliveryTimer.class);
    private static final int MAX_POLLS_PER_STEP = 4096;
    private static final int MAX_RECORDS_PER_STEP = 256;
    private static final int MAX_BYTES_PER_STEP = 512 << 10;

    /** Each {@link StateChange.Copied} stays in the state until its log file expires, so their number is limited. */
    private static final int MAX_REPORTS_PER_FILE = 16;

    /** A due record and, if it is a lease, its message. Each is null if it is damaged or gone. */
    private record Loaded(
            DueQueue.Due due,
            @Nullable RecordView record,
            @Nullable RecordView leasedMessage) {

        int bytes() {
            return (record == null ? 0 : record.size()) + (leasedMessage == null ? 0 : leasedMessage.size());
        }
    }

    private final DeliveryWriter deliveryWriter;
    private final PendingReader pendingReader;

    /** By kind of record. */
    private final List<DueQueue> dueQueues;

    private final TransactionManager transactions;
    private final LeaseManager leases;
    private final LeaseExporter exporter;
    private final RepairService repairService;
    private final Time time;
    private final MessageDraft message = new MessageDraft();
    private final int logFileBytes;

    /** The size of the copies that expired leases have caused since the last report. */
    private long retriedBytes;

    public DeliveryTimer(
            DeliveryWriter deliveryWriter,
            PendingReader pendingReader,
            List<DueQueue> dueQueues,
            TransactionManager transactions,
            LeaseManager leases,
            LeaseExporter exporter,
            RepairService repairService,
            Time time,
            int logFileBytes) {
        this.deliveryWriter = deliveryWriter;
        this.pendingReader = pendingReader.duplicate();
        this.dueQueues = dueQueues;
        this.transactions = transactions;
        this.leases = leases;
        this.exporter = exporter;
        this.repairService = repairService;
        this.time = time;
        this.logFileBytes = logFileBytes;
    }

    /** Handles some of the due records of each kind, and returns whether there are more. */
    public boolean fireSome() throws IOException {
        deliveryWriter.catchUp();
        long nowMillis = time.epochMillis();
        // A lease's record takes much more room than its entry in the table, so only a few are exported at a time.
        if (dueQueues.get(PendingRecord.LEASES).nextDueMillis() > nowMillis) {
            retriedBytes += exporter.exportDue(nowMillis);
        }
        for (DueQueue dueQueue : dueQueues) {
            dueQueue.refill(nowMillis);
            if (dueQueue.nextDueMillis() <= nowMillis) {
                deliveryWriter.requireSpace();
                fireDue(dueQueue, nowMillis);
            }
        }
        return nextDueMillis() <= nowMillis;
    }

    /** Returns how long the timer thread may sleep, unless a new pending record wakes it. */
    public long idleMillis() {
        return Math.min(PendingIndexBuilder.LOOK_AHEAD_MILLIS / 2, nextDueMillis() - time.epochMillis());
    }

    private long nextDueMillis() {
        long dueMillis = exporter.table().nextDueMillis();
        for (DueQueue dueQueue : dueQueues) {
            dueMillis = Math.min(dueMillis, dueQueue.nextDueMillis());
        }
        return dueMillis;
    }

    private void fireDue(DueQueue dueQueue, long nowMillis) throws IOException {
        List<DueQueue.Due> taken = new ArrayList<>();
        try (pendingReader) {
            List<Loaded> records = load(dueQueue, nowMillis, taken);
            var unused = deliveryWriter.runLocked(() -> {
                List<Runnable> checks = new ArrayList<>();
                for (Loaded loaded : records) {
                    if (pendingReader.isOpen(loaded.due().pendingId())) {
                        fire(loaded, nowMillis, checks);
                    }
                }
                List<DeliveryWriter.Location> written = deliveryWriter.write().locations();
                checks.forEach(Runnable::run);
                reportRetries(written);
                return written;
            });
        } finally {
            taken.forEach(dueQueue::putBack);
        }
    }

    /** Reading a record verifies it, which also brings its pages into memory. */
    private List<Loaded> load(DueQueue dueQueue, long nowMillis, List<DueQueue.Due> taken) throws IOException {
        List<Loaded> records = new ArrayList<>();
        long bytes = 0;
        DueQueue.Due due;
        for (int polls = 0;
                polls < MAX_POLLS_PER_STEP
                        && records.size() < MAX_RECORDS_PER_STEP
                        && bytes < MAX_BYTES_PER_STEP
                        && (due = dueQueue.poll(nowMillis)) != null;
                polls++) {
            if (pendingReader.isOpen(due.pendingId())) {
                taken.add(due);
                try {
                    Loaded loaded = load(due);
                    records.add(loaded);
                    bytes += loaded.bytes();
                } catch (DamagedQueueException | DamagedRecordException e) {
                    // Other records need not wait for this repair.
                    var unused = repairService.repairFor(e);
                    dueQueue.postpone(taken.remove(taken.size() - 1), nowMillis);
                }
            }
        }
        return records;
    }

    private Loaded load(DueQueue.Due due) throws IOException {
        RecordView record = pendingReader.read(due.pendingId(), due.position());
        if (record == null) {
            return new Loaded(due, null, null);
        }
        boolean isLiveLease = record.queueId() == PendingRecord.LEASES && pendingReader.destinationOf(record) != null;
        RecordView leased = isLiveLease ? pendingReader.readLeasedMessage(record) : null;
        if (leased != null && pendingReader.destinationOf(record) != null) { // it may have been deleted during the read
            leases.prepareExpiry(record, leased);
        }
        return new Loaded(due, record.duplicate(), leased == null ? null : leased.duplicate());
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

    private void fire(Loaded loaded, long nowMillis, List<Runnable> checks) throws IOException {
        DueQueue.Due due = loaded.due();
        RecordView record = loaded.record();
        Topic destination = record == null ? null : pendingReader.destinationOf(record);
        if (record == null || destination == null) {
            deliveryWriter.add(new StateChange.Settle(due.pendingId()));
            return;
        }
        boolean fits =
                switch (record.queueId()) {
                    case PendingRecord.TRANSACTIONS -> transactions.checkBack(record, destination, nowMillis, checks);
                    case PendingRecord.LEASES -> expire(record, loaded.leasedMessage());
                    default -> deliver(record, destination, nowMillis);
                };
        if (!fits) {
            LOG.error(
                    "The pending message at position {} is too large to be stored again, and is dropped",
                    record.position());
            deliveryWriter.add(new StateChange.Settle(due.pendingId()));
        }
    }

    private boolean expire(RecordView lease, @Nullable RecordView leasedMessage) throws IOException {
        int before = deliveryWriter.addedBytes();
        boolean fits = leases.expire(lease, leasedMessage);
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
