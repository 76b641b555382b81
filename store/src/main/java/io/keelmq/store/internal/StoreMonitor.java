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
import io.keelmq.store.internal.state.PendingRecord;
import io.keelmq.store.internal.support.FlushTimes;
import io.keelmq.store.internal.support.Refusal;
import io.keelmq.store.internal.support.StoreCounters;
import io.keelmq.store.internal.support.StoreHealth;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** What operators may know of a running store. Any thread; nothing here waits for the dispatcher. */
public final class StoreMonitor {
    /** Positions in the log, of which {@code start} is the first that is kept. */
    public record LogPositions(long start, long dispatched, long flushed, long written, int fileBytes) {}

    private final LogFiles files;
    private final LogWriter log;
    private final Dispatcher dispatcher;
    private final DiskGuard diskGuard;
    private final StoreHealth health;
    private final PendingIndex pendingIndex;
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

    /** What may be written before sends are refused. */
    public long usableBytes(Disk.Space space) {
        return diskGuard.usableBytes(space);
    }

    /** Why sends are refused; null if they are not. */
    public @Nullable Refusal refusal() {
        return health.localProblem();
    }

    /** Why queues, index or checkpoint cannot be saved; null if they can. */
    public @Nullable String derivedFilesProblem() {
        return health.derivedFiles().problem();
    }

    /** How many records of a {@link PendingRecord} kind wait. */
    public long pendingCount(int kind) {
        return pendingIndex.count(kind);
    }

    /** For a record of the waiting topic. */
    public boolean isPending(RecordView record) {
        return pendingIndex.isOpen(PendingRecord.idOf(record));
    }

    /** Whether damaged views wait to be rebuilt, or are being rebuilt. */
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
