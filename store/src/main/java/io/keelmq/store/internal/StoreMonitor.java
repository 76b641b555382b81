package io.keelmq.store.internal;

import io.keelmq.commitlog.internal.disk.Disk;
import io.keelmq.message.internal.RecordView;
import io.keelmq.store.internal.config.DiskLimit;
import io.keelmq.store.internal.retention.RetentionControl;
import io.keelmq.store.internal.state.PendingRecord;
import io.keelmq.store.internal.support.FlushTimes;
import io.keelmq.store.internal.support.Refusal;
import io.keelmq.store.internal.support.StoreCounters;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** What operators may know of a running store. Any thread; nothing here waits for the dispatcher. */
public final class StoreMonitor {
    /** Positions in the log, of which {@code start} is the first that is kept. */
    public record LogPositions(long start, long dispatched, long flushed, long written, int fileBytes) {}

    private final StoreParts parts;

    StoreMonitor(StoreParts parts) {
        this.parts = parts;
    }

    public LogPositions log() {
        long dispatched = parts.dispatcher.dispatched();
        long flushed = parts.log.flushed();
        long written = parts.log.written(); // last, so that it is the highest
        return new LogPositions(
                parts.files.firstPosition(), Math.min(dispatched, written), flushed, written, parts.files.fileBytes());
    }

    public Disk.Space space() throws IOException {
        return parts.diskGuard.logSpace();
    }

    /** What may be written before sends are refused. */
    public long usableBytes(Disk.Space space) {
        DiskLimit limit = parts.config.diskLimit();
        long reserve = Math.min(limit.freeBytes(), space.totalBytes() / 100 * (100 - limit.usedPercent()));
        return Math.max(0, space.freeBytes() - reserve);
    }

    /** Why sends are refused; null if they are not. */
    public @Nullable Refusal refusal() {
        return parts.health.localProblem();
    }

    /** Why queues, index or checkpoint cannot be saved; null if they can. */
    public @Nullable String derivedFilesProblem() {
        return parts.health.derivedFiles().problem();
    }

    /** How many records of a {@link PendingRecord} kind wait. */
    public long pendingCount(int kind) {
        return parts.pendingIndex.count(kind);
    }

    /** For a record of the waiting topic. */
    public boolean isPending(RecordView record) {
        return parts.pendingIndex.isOpen(PendingRecord.idOf(record));
    }

    /** Whether damaged views wait to be rebuilt, or are being rebuilt. */
    public boolean isRepairing() {
        return parts.repairService.hasWork() || parts.repairService.wasInterrupted();
    }

    public StoreCounters counters() {
        return parts.counters;
    }

    public FlushTimes flushTimes() {
        return parts.flushTimes;
    }

    public RetentionControl retention() {
        return parts.retentionControl;
    }
}
