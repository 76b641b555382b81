package io.keelmq.store.internal;

import io.keelmq.commitlog.internal.Flusher;
import io.keelmq.commitlog.internal.disk.FlushFailedException;
import io.keelmq.commitlog.internal.disk.Time;
import io.keelmq.consumequeue.internal.DamagedQueueException;
import io.keelmq.indexfile.internal.DamagedIndexException;
import io.keelmq.store.internal.append.Appender;
import io.keelmq.store.internal.checkpoint.Checkpointer;
import io.keelmq.store.internal.delivery.DeliveryTimer;
import io.keelmq.store.internal.delivery.LegacyRetryMigration;
import io.keelmq.store.internal.delivery.OrphanSweeper;
import io.keelmq.store.internal.delivery.PendingImporter;
import io.keelmq.store.internal.dispatch.Dispatcher;
import io.keelmq.store.internal.metadata.ConsumerOffsets;
import io.keelmq.store.internal.repair.DamagedRecordException;
import io.keelmq.store.internal.repair.RepairService;
import io.keelmq.store.internal.retention.DiskGuard;
import io.keelmq.store.internal.retention.Retention;
import io.keelmq.store.internal.support.StoreHealth;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs one step of a {@link StoreTask}, unless the store's health rules it out, and handles its failure. */
final class TaskRunner {
    private static final Logger LOG = LoggerFactory.getLogger(TaskRunner.class);
    private static final long WARNING_INTERVAL_NANOS = TimeUnit.MINUTES.toNanos(1);

    private final Time time;
    private final StoreHealth health;
    private final Flusher flusher;
    private final Dispatcher dispatcher;
    private final Appender appender;
    private final ConsumerOffsets offsets;
    private final DiskGuard diskGuard;
    private final Checkpointer checkpointer;
    private final Retention retention;
    private final OrphanSweeper orphans;
    private final RepairService repairService;
    private final DeliveryTimer timer;
    private final LegacyRetryMigration legacyRetries;
    private final PendingImporter importer;
    private final Map<StoreTask, Long> lastWarningNanos = new ConcurrentHashMap<>();

    TaskRunner(
            Time time,
            StoreHealth health,
            Flusher flusher,
            Dispatcher dispatcher,
            Appender appender,
            ConsumerOffsets offsets,
            DiskGuard diskGuard,
            Checkpointer checkpointer,
            Retention retention,
            OrphanSweeper orphans,
            RepairService repairService,
            DeliveryTimer timer,
            LegacyRetryMigration legacyRetries,
            PendingImporter importer) {
        this.time = time;
        this.health = health;
        this.flusher = flusher;
        this.dispatcher = dispatcher;
        this.appender = appender;
        this.offsets = offsets;
        this.diskGuard = diskGuard;
        this.checkpointer = checkpointer;
        this.retention = retention;
        this.orphans = orphans;
        this.repairService = repairService;
        this.timer = timer;
        this.legacyRetries = legacyRetries;
        this.importer = importer;
    }

    /** Runs one step, and returns whether the task has more work. */
    boolean run(StoreTask task) throws IOException {
        if (!mayRun(task)) {
            return false;
        }
        try {
            return step(task);
        } catch (FlushFailedException e) {
            flusher.fail(e);
            throw e;
        } catch (DamagedQueueException | DamagedIndexException | DamagedRecordException e) {
            var unused = repairService.repairFor(e); // the task runs again on its own schedule
            return false;
        }
    }

    private boolean mayRun(StoreTask task) {
        return switch (task) {
            case FLUSH, DISPATCH, WRITE_OFFSETS, REPAIR -> true;
            case WATCH_DISK, CHECKPOINT, DELETE_FILE -> !health.hasFailed();
            case EXPIRE, FIRE_TIMERS -> !health.hasFailed() && !health.isFollowing();
        };
    }

    private boolean step(StoreTask task) throws IOException {
        switch (task) {
            case FLUSH -> flusher.advance();
            case DISPATCH -> {
                return dispatcher.dispatchOnce();
            }
            case WRITE_OFFSETS -> offsets.write();
            case WATCH_DISK -> {
                diskGuard.check();
                appender.prepareNextFile();
                diskGuard.holdHeadroom();
            }
            case CHECKPOINT -> checkpointer.save();
            case EXPIRE -> {
                retention.expire();
                orphans.sweepIfNeeded();
            }
            case DELETE_FILE -> {
                return retention.deleteOneFile();
            }
            case REPAIR -> {
                repairService.repairOnce();
                return repairService.hasWork();
            }
            case FIRE_TIMERS -> {
                boolean more = timer.fireSome();
                more |= legacyRetries.migrateSome();
                return importer.importSome() || more;
            }
        }
        return false;
    }

    /** Like {@link #run}, for a background thread: a failure is logged and reported to {@link StoreHealth}. */
    boolean runInBackground(StoreTask task) {
        try {
            boolean more = run(task);
            if (task == StoreTask.CHECKPOINT || task == StoreTask.REPAIR) {
                health.derivedFiles().taskSucceeded(task.name());
            }
            return more;
        } catch (IOException | RuntimeException | InternalError e) {
            // The JVM reports an unreadable mapped page as an InternalError.
            report(task, e);
            return false;
        }
    }

    private void report(StoreTask task, Throwable failure) {
        if (task == StoreTask.DISPATCH || task == StoreTask.FLUSH) {
            health.fail(failure); // messages acknowledged from here on would never be served
        }
        if (health.hasFailed()) {
            return;
        }
        // A full disk has a report of its own, and a repair may only be waiting for another node.
        if (failure instanceof IOException cause
                && (task == StoreTask.CHECKPOINT || (task == StoreTask.REPAIR && cause instanceof FileSystemException))
                && !health.isDiskFull()) {
            health.derivedFiles().taskFailed(task.name(), cause);
        }
        long now = time.monotonicNanos();
        Long last = lastWarningNanos.get(task);
        if (last == null || now - last > WARNING_INTERVAL_NANOS) {
            lastWarningNanos.put(task, now);
            LOG.warn(
                    "{} failed and will be tried again: {}",
                    task,
                    failure.toString(),
                    failure instanceof IOException ? null : failure);
        }
    }
}
