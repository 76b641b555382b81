package io.keelmq.store.internal;

import io.keelmq.commitlog.internal.LogFiles;
import io.keelmq.commitlog.internal.LogWriter;
import io.keelmq.commitlog.internal.disk.Disk;
import io.keelmq.message.internal.RecordView;
import io.keelmq.store.internal.dispatch.Dispatcher;
import io.keelmq.store.internal.pending.PendingIndex;
import io.keelmq.store.internal.repair.RepairService;
import io.keelmq.store.internal.retention.DiskGuard;
import io.keelmq.store.internal.retention.RetentionControl;
import io.keelmq.store.internal.state.LeaseTable;
import io.keelmq.store.internal.state.PendingRecord;
import io.keelmq.store.internal.support.FlushTimes;
import io.keelmq.store.internal.support.Refusal;
import io.keelmq.store.internal.support.StoreCounters;
import io.keelmq.store.internal.support.StoreHealth;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Reports a running store's log positions, disk space, health and counters, for metrics and diagnostics. Thread-safe,
 * and never waits for the dispatcher.
 */
public final class StoreMonitor {
    /** CommitLog offsets: the oldest retained one, and how far the log is dispatched, flushed and written. */
    public record LogPositions(long start, long dispatched, long flushed, long written, int fileBytes) {}

    private final LogFiles files;
    private final LogWriter log;
    private final Dispatcher dispatcher;
    private final DiskGuard diskGuard;
    private final StoreHealth health;
    private final PendingIndex pendingIndex;
    private final LeaseTable leases;
    private final RepairService repairService;
    private final StoreCounters counters;
    private final FlushTimes flushTimes;
    private final RetentionControl retentionControl;

    StoreMonitor(
            LogFiles files,
            LogWriter log,
            Dispatcher dispatcher,
            DiskGuard diskGuard,
            StoreHealth health,
            PendingIndex pendingIndex,
            LeaseTable leases,
            RepairService repairService,
            StoreCounters counters,
            FlushTimes flushTimes,
            RetentionControl retentionControl) {
        this.files = files;
        this.log = log;
        this.dispatcher = dispatcher;
        this.diskGuard = diskGuard;
        this.health = health;
        this.pendingIndex = pendingIndex;
        this.leases = leases;
        this.repairService = repairService;
        this.counters = counters;
        this.flushTimes = flushTimes;
        this.retentionControl = retentionControl;
    }

    public LogPositions log() {
        long dispatched = dispatcher.dispatched();
        long flushed = log.flushed();
        long written = log.written(); // last, so that it is the highest
        return new LogPositions(
                files.firstPosition(), Math.min(dispatched, written), flushed, written, files.fileBytes());
    }

    public Disk.Space space() throws IOException {
        return diskGuard.logSpace();
    }

    /** Returns how much may be written before sends are refused. */
    public long usableBytes(Disk.Space space) {
        return diskGuard.usableBytes(space);
    }

    /** Returns why sends are refused, or null if they are not. */
    public @Nullable Refusal refusal() {
        return health.localProblem();
    }

    /** Returns why the ConsumeQueues, IndexFiles or checkpoint cannot be saved, or null if they can. */
    public @Nullable String derivedFilesProblem() {
        return health.derivedFiles().problem();
    }

    /** Returns how many records of a {@link PendingRecord} kind are pending. */
    public long pendingCount(int kind) {
        return pendingIndex.count(kind) + (kind == PendingRecord.LEASES ? leases.count() : 0);
    }

    /** Returns the leases that are in memory. Those that have moved into pending records are not among them. */
    public LeaseTable leases() {
        return leases;
    }

    public boolean hasLeaseRecords() {
        return pendingIndex.count(PendingRecord.LEASES) > 0;
    }

    /** Returns whether a record of the pending topic has not been settled yet. */
    public boolean isPending(RecordView record) {
        return pendingIndex.isOpen(PendingRecord.idOf(record));
    }

    /** Returns whether a damaged ConsumeQueue or IndexFile is being rebuilt, or is scheduled to be. */
    public boolean isRepairing() {
        return repairService.hasWork() || repairService.wasInterrupted();
    }

    public StoreCounters counters() {
        return counters;
    }

    public FlushTimes flushTimes() {
        return flushTimes;
    }

    public RetentionControl retention() {
        return retentionControl;
    }
}
