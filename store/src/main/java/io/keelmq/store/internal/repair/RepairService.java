package io.keelmq.store.internal.repair;

import io.keelmq.commitlog.internal.LogScanner;
import io.keelmq.commitlog.internal.disk.Disk;
import io.keelmq.commitlog.internal.disk.DiskOperations;
import io.keelmq.commitlog.internal.disk.ParallelIo;
import io.keelmq.consumequeue.internal.ConsumeQueue;
import io.keelmq.consumequeue.internal.DamagedQueueException;
import io.keelmq.consumequeue.internal.QueueRepair;
import io.keelmq.consumequeue.internal.QueueStorage;
import io.keelmq.indexfile.internal.DamagedIndexException;
import io.keelmq.indexfile.internal.IndexFile;
import io.keelmq.indexfile.internal.IndexRepair;
import io.keelmq.indexfile.internal.KeyIndex;
import io.keelmq.store.internal.dispatch.QueueTable;
import io.keelmq.store.internal.support.ProgressListener;
import io.keelmq.store.internal.support.StoreCounters;
import io.keelmq.store.internal.support.WakeUpSignal;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Collects reports of damaged ConsumeQueues, IndexFiles and records from any thread, and repairs them in {@link
 * #repairOnce}. It starts no thread.
 */
public final class RepairService {
    private static final Logger LOG = LoggerFactory.getLogger(RepairService.class);

    private final Disk disk;
    private final Path marker;
    private final QueueStorage queueStorage;
    private final QueueTable queueTable;
    private final KeyIndex index;
    private final Function<Long, LogScanner> scanners;
    private final LongSupplier logEnd;
    private final StoreCounters counters;
    private final ProgressListener progress;
    private final WakeUpSignal signal;
    private final RecordRepairer recordRepairer;
    private Set<Long> damagedRecords = new LinkedHashSet<>();
    private Set<ConsumeQueue> damagedQueues = new LinkedHashSet<>();
    private Set<IndexFile> damagedFiles = new LinkedHashSet<>();

    /** One future for each report, oldest first. Those who depend on a shared future would resume newest first. */
    private List<CompletableFuture<Void>> waiters = new ArrayList<>();

    private boolean closed;
    private volatile boolean cancelled;

    /** {@code marker} is a file that remains after an interrupted repair, so that the next start checks all queues. */
    public RepairService(
            Disk disk,
            Path marker,
            QueueStorage queueStorage,
            QueueTable queueTable,
            KeyIndex index,
            Function<Long, LogScanner> scanners,
            LongSupplier logEnd,
            StoreCounters counters,
            ProgressListener progress,
            WakeUpSignal signal,
            RecordRepairer recordRepairer) {
        this.recordRepairer = recordRepairer;
        this.disk = disk;
        this.marker = marker;
        this.queueStorage = queueStorage;
        this.queueTable = queueTable;
        this.index = index;
        this.scanners = scanners;
        this.logEnd = logEnd;
        this.counters = counters;
        this.progress = progress;
        this.signal = signal;
    }

    /**
     * Schedules the repair of the damage that an exception reports. Returns its future, or null for any other
     * exception.
     */
    public synchronized @Nullable CompletableFuture<Void> repairFor(Throwable failure) {
        boolean news;
        if (failure instanceof DamagedQueueException damage) {
            news = damagedQueues.add(damage.queue());
        } else if (failure instanceof DamagedIndexException damage) {
            news = damagedFiles.add(damage.file());
        } else if (failure instanceof DamagedRecordException damage) {
            damagedRecords.add(damage.position());
            news = false;
        } else {
            return null;
        }
        if (news && damagedQueues.size() + damagedFiles.size() <= 10) {
            LOG.warn("{}; rebuilding it from the log", failure.getMessage());
        }
        signal.raise();
        if (closed) {
            return CompletableFuture.failedFuture(stopping());
        }
        CompletableFuture<Void> repaired = new CompletableFuture<>();
        waiters.add(repaired);
        return repaired;
    }

    /** Schedules these index files for a rebuild, and every ConsumeQueue whose files are missing or truncated. */
    public void scheduleAfterRecovery(List<IndexFile> files) throws IOException {
        boolean checkAll = wasInterrupted();
        List<ConsumeQueue> all = queueTable.all();
        List<ConsumeQueue> queues = Collections.synchronizedList(new ArrayList<>());
        ParallelIo.forEach(
                all,
                queueStorage::parallelism,
                done -> progress.reportQueues("Checking the queues", done, all.size()),
                queue -> {
                    if (checkAll || !queue.filesArePresent()) {
                        queues.add(queue);
                    }
                });
        if (!queues.isEmpty() || !files.isEmpty()) {
            LOG.warn(
                    "{} queue(s) and {} index file(s) are missing, short or were being rebuilt; rebuilding them from the log",
                    queues.size(),
                    files.size());
            synchronized (this) {
                damagedQueues.addAll(queues);
                damagedFiles.addAll(files);
            }
            signal.raise();
        }
    }

    public boolean wasInterrupted() {
        return disk.exists(marker);
    }

    public synchronized boolean hasWork() {
        return !damagedQueues.isEmpty() || !damagedFiles.isEmpty() || !damagedRecords.isEmpty();
    }

    /**
     * Repairs everything reported so far. If that fails, as on a full disk, the reports are kept and readers keep
     * waiting.
     */
    public void repairOnce() throws IOException {
        Set<ConsumeQueue> queues;
        Set<IndexFile> files;
        Set<Long> records;
        List<CompletableFuture<Void>> pass;
        synchronized (this) {
            if (!hasWork()) {
                return;
            }
            records = damagedRecords;
            damagedRecords = new LinkedHashSet<>();
            queues = damagedQueues;
            files = damagedFiles;
            pass = waiters;
            damagedQueues = new LinkedHashSet<>();
            damagedFiles = new LinkedHashSet<>();
            waiters = new ArrayList<>();
        }
        boolean repaired = false;
        try {
            repairRecords(records, !queues.isEmpty() || !files.isEmpty());
            repaired = repairIndexes(queues, files, pass);
        } finally {
            if (!repaired) {
                putBack(queues, files, records, pass);
            }
        }
    }

    /** A record that needs an unreachable node must not delay index repairs. Its readers will report it again. */
    private void repairRecords(Set<Long> records, boolean indexesNeedRepair) throws IOException {
        try {
            for (long position : records) {
                recordRepairer.repairRecord(position);
            }
        } catch (IOException e) {
            if (!indexesNeedRepair) {
                throw e;
            }
        }
    }

    private synchronized void putBack(
            Set<ConsumeQueue> queues, Set<IndexFile> files, Set<Long> records, List<CompletableFuture<Void>> pass) {
        damagedRecords.addAll(records);
        damagedQueues.addAll(queues);
        damagedFiles.addAll(files);
        waiters.addAll(0, pass);
    }

    private boolean repairIndexes(Set<ConsumeQueue> queues, Set<IndexFile> files, List<CompletableFuture<Void>> pass)
            throws IOException {
        DiskOperations.openSized(disk, marker, 0).close();
        List<QueueRepair> queueRepairs = new ArrayList<>();
        List<IndexRepair> indexRepairs = new ArrayList<>();
        try {
            for (ConsumeQueue queue : queues) {
                if (cancelled) {
                    return false;
                }
                QueueRepair.plan(queue).ifPresent(queueRepairs::add);
            }
            for (IndexFile file : files) {
                index.planRepair(file).ifPresent(indexRepairs::add);
            }
            if (!new RepairPass(queueRepairs, indexRepairs)
                    .run(scanners, logEnd.getAsLong(), progress, () -> cancelled)) {
                return false;
            }
            for (QueueRepair repair : queueRepairs) {
                repair.finish();
            }
            counters.addRepairs(queueRepairs.size(), indexRepairs.size());
            pass.forEach(waiter -> waiter.complete(null));
            pass.clear();
            queueStorage.flush(queueRepairs);
        } finally {
            queueRepairs.forEach(QueueRepair::release);
        }
        if (!queueRepairs.isEmpty() || !indexRepairs.isEmpty()) {
            LOG.info("Rebuilt {} queue(s) and {} index file(s) from the log", queueRepairs.size(), indexRepairs.size());
        }
        disk.delete(marker);
        return true;
    }

    /** Makes a running repair stop soon. */
    public void cancel() {
        cancelled = true;
    }

    /** Fails the readers that are still waiting. No repair may be running. */
    public synchronized void close() {
        closed = true;
        List.copyOf(waiters).forEach(waiter -> waiter.completeExceptionally(stopping()));
    }

    private static IOException stopping() {
        return new IOException("the broker is stopping");
    }
}
