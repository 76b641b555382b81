package io.keelmq.store.internal;

import io.keelmq.commitlog.internal.Flusher;
import io.keelmq.commitlog.internal.disk.FlushFailedException;
import io.keelmq.store.internal.append.Appender;
import io.keelmq.store.internal.checkpoint.Checkpointer;
import io.keelmq.store.internal.delivery.PendingImporter;
import io.keelmq.store.internal.dispatch.DispatchPosition;
import io.keelmq.store.internal.dispatch.Dispatcher;
import io.keelmq.store.internal.metadata.ConsumerOffsets;
import io.keelmq.store.internal.metadata.StateWriter;
import io.keelmq.store.internal.repair.RepairService;
import io.keelmq.store.internal.retention.DiskGuard;
import io.keelmq.store.internal.rocketmq.ShutdownMarkers;
import io.keelmq.store.internal.support.StoreHealth;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.List;
import java.util.function.LongSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Stops the store's threads, and writes what a clean stop needs: a state snapshot, a checkpoint and RocketMQ's markers. */
final class StoreShutdown {
    private static final Logger LOG = LoggerFactory.getLogger(StoreShutdown.class);

    private final boolean isReplica;
    private final StoreThreads threads;
    private final StoreExecutors executors;
    private final StoreHealth health;
    private final Flusher flusher;
    private final Dispatcher dispatcher;
    private final Appender appender;
    private final StateWriter stateWriter;
    private final ConsumerOffsets offsets;
    private final DiskGuard diskGuard;
    private final Checkpointer checkpointer;
    private final RepairService repairService;
    private final PendingImporter importer;
    private final LongSupplier pendingCount;
    private final ShutdownMarkers shutdownMarkers;

    StoreShutdown(
            boolean isReplica,
            StoreThreads threads,
            StoreExecutors executors,
            StoreHealth health,
            Flusher flusher,
            Dispatcher dispatcher,
            Appender appender,
            StateWriter stateWriter,
            ConsumerOffsets offsets,
            DiskGuard diskGuard,
            Checkpointer checkpointer,
            RepairService repairService,
            PendingImporter importer,
            LongSupplier pendingCount,
            ShutdownMarkers shutdownMarkers) {
        this.isReplica = isReplica;
        this.threads = threads;
        this.executors = executors;
        this.health = health;
        this.flusher = flusher;
        this.dispatcher = dispatcher;
        this.appender = appender;
        this.stateWriter = stateWriter;
        this.offsets = offsets;
        this.diskGuard = diskGuard;
        this.checkpointer = checkpointer;
        this.repairService = repairService;
        this.importer = importer;
        this.pendingCount = pendingCount;
        this.shutdownMarkers = shutdownMarkers;
    }

    void run() throws IOException {
        if (!isReplica && !health.hasFailed()) {
            finishImport();
        }
        health.beginClosing();
        repairService.cancel();
        checkpointer.hurry();
        stopThreads();
        if (!isReplica) {
            finishRun();
        } else if (health.isFollowing() && !health.hasFailed()) {
            dispatcher.catchUp();
            checkpointer.save();
        } else {
            // No sender may be left waiting for replication.
            flusher.failWaiters(new IOException("this node is no longer the leader of its replica set"));
        }
    }

    private void stopThreads() throws IOException {
        try {
            threads.stop();
            if (!executors.stop()) {
                LOG.warn("A read is still waiting for the disk; stopping without it");
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("interrupted while stopping the store");
        }
    }

    private void finishRun() throws IOException {
        flusher.flush(); // first, so that waiting senders get a response whatever fails below
        diskGuard.releaseHeadroomIfFull();
        offsets.write();
        stateWriter.commitSnapshot(List::of); // a second copy, in case the earlier state records get damaged
        appender.stopRun();
        flusher.flush();
        dispatcher.catchUp();
        DispatchPosition end = checkpointer.saveAtStop();
        if (repairService.hasWork()) {
            LOG.warn(
                    "Stopped while rebuilding queues or index; the next start continues that. Until it is done, RocketMQ must not open this store.");
        } else {
            shutdownMarkers.markStopped(end);
            long pending = pendingCount.getAsLong();
            if (pending > 0) {
                LOG.info(
                        "{} delayed, half or popped message(s) are pending until the next start. Before RocketMQ opens this store, run bin/store.sh hand-back.",
                        pending);
            }
        }
    }

    private void finishImport() throws IOException {
        try {
            importer.finishIfBegun();
        } catch (FlushFailedException e) {
            throw e;
        } catch (IOException e) {
            LOG.warn(
                    "Stopped while importing RocketMQ's pending messages; the next start continues that. Until it is done, RocketMQ must not open this store: {}",
                    e.getMessage());
        }
    }
}
