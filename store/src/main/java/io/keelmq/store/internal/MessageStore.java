package io.keelmq.store.internal;

import io.keelmq.commitlog.internal.LogFiles;
import io.keelmq.commitlog.internal.disk.Disk;
import io.keelmq.commitlog.internal.disk.FlushFailedException;
import io.keelmq.commitlog.internal.disk.SystemDisk;
import io.keelmq.commitlog.internal.disk.Time;
import io.keelmq.store.internal.append.Appender;
import io.keelmq.store.internal.config.StoreConfig;
import io.keelmq.store.internal.delivery.DeliveryService;
import io.keelmq.store.internal.delivery.HandBack;
import io.keelmq.store.internal.dispatch.DispatchPosition;
import io.keelmq.store.internal.dispatch.QueueListener;
import io.keelmq.store.internal.metadata.ConsumerOffsets;
import io.keelmq.store.internal.metadata.MetadataStore;
import io.keelmq.store.internal.read.MessageReader;
import io.keelmq.store.internal.recovery.Recovery;
import io.keelmq.store.internal.recovery.RecoveryStart;
import io.keelmq.store.internal.recovery.ReplicaRecovery;
import io.keelmq.store.internal.recovery.StoreLock;
import io.keelmq.store.internal.repair.PeerLogSource;
import io.keelmq.store.internal.replica.StoreReplica;
import io.keelmq.store.internal.state.PendingRecord;
import io.keelmq.store.internal.support.ProgressListener;
import io.keelmq.store.internal.support.StoreCounters;
import io.keelmq.store.internal.support.StorePaths;
import java.io.Closeable;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.FileSystemException;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A store that is locked, recovered and ready. The messages of its exceptions are fit for an operator. */
public final class MessageStore implements Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(MessageStore.class);

    private final StoreParts parts;
    private final Closeable lock;
    private final StoreExecutors workers;
    private final StoreThreads threads;
    private boolean closed;

    private MessageStore(StoreParts parts, Closeable lock, StoreExecutors workers) {
        this.parts = parts;
        this.lock = lock;
        this.workers = workers;
        this.threads = new StoreThreads(parts);
    }

    public static MessageStore open(StoreConfig config) throws IOException {
        MessageStore store = open(config, SystemDisk.INSTANCE, ProgressListener.logged(Time.SYSTEM));
        store.start();
        return store;
    }

    /** The caller must {@link #start} it. */
    public static MessageStore open(StoreConfig config, Disk disk, ProgressListener progress) throws IOException {
        return open(config, disk, Time.SYSTEM, StoreExecutors.threads(), progress);
    }

    /** For a member of a group, which knows that its log is agreed up to {@code commitPosition}. It opens as a follower, and the caller must {@link #start} it. */
    public static MessageStore openReplica(
            StoreConfig config, Disk disk, ProgressListener progress, long commitPosition, PeerLogSource peers)
            throws IOException {
        return open(
                config,
                disk,
                Time.SYSTEM,
                StoreExecutors.threads(),
                progress,
                StoreLock.acquire(disk, new StorePaths(config.root())),
                new ReplicaOptions(commitPosition, peers));
    }

    /** Starts the background work. Retention is part of it, so the {@link #settings} must be in force by then. */
    public void start() {
        threads.start();
    }

    /** Brings the store of a single broker to rest, with all that it has from RocketMQ in its log. Returns where that ends. */
    public static long prepareForReplication(StoreConfig config, Disk disk) throws IOException {
        MessageStore store = openStepped(config, disk, Time.SYSTEM, ProgressListener.logged(Time.SYSTEM));
        try (store) {
            for (boolean more = true; more; ) {
                more = store.step(StoreTask.REPAIR);
                more |= store.step(StoreTask.FIRE_TIMERS);
                more |= store.step(StoreTask.DISPATCH);
            }
        }
        return store.parts.log.written();
    }

    private record ReplicaOptions(long commitPosition, PeerLogSource peers) {}

    /** Starts no thread: reads run on the caller's, and background work happens only in {@link #step}. */
    public static MessageStore openStepped(StoreConfig config, Disk disk, Time time, ProgressListener progress)
            throws IOException {
        return open(config, disk, time, StoreExecutors.CALLER, progress);
    }

    /** As {@link #openStepped}, for a caller that holds the store's lock and keeps it. */
    public static MessageStore openLocked(StoreConfig config, Disk disk, Time time, ProgressListener progress)
            throws IOException {
        return open(config, disk, time, StoreExecutors.CALLER, progress, () -> {}, null);
    }

    /** Throws what {@link #open} would if the store is in use. Changes nothing. */
    public static void checkNotInUse(StoreConfig config) throws IOException {
        StorePaths paths = new StorePaths(config.root());
        if (SystemDisk.INSTANCE.exists(paths.lock())) {
            StoreLock.acquire(SystemDisk.INSTANCE, paths).close();
        }
    }

    private static MessageStore open(
            StoreConfig config, Disk disk, Time time, StoreExecutors workers, ProgressListener progress)
            throws IOException {
        return open(
                config, disk, time, workers, progress, StoreLock.acquire(disk, new StorePaths(config.root())), null);
    }

    private static MessageStore open(
            StoreConfig config,
            Disk disk,
            Time time,
            StoreExecutors workers,
            ProgressListener progress,
            Closeable lock,
            @Nullable ReplicaOptions replicaOptions)
            throws IOException {
        StorePaths paths = new StorePaths(config.root());
        Closeable onFailure = lock;
        try {
            if (replicaOptions == null) {
                refuseReplica(disk, paths);
            } else if (disk.exists(paths.unrepaired())) {
                disk.delete(paths.checkpoint());
            }
            LogFiles files =
                    LogFiles.open(disk, config.logDirectory(), config.sizes().logFileBytes());
            onFailure = () -> {
                try (lock) {
                    files.close();
                }
            };
            RecoveryStart start = RecoveryStart.find(disk, paths, files, config.sizes());
            MessageStore store = new MessageStore(
                    new StoreParts(
                            config,
                            disk,
                            time,
                            files,
                            start.checkpoint(),
                            workers,
                            progress,
                            replicaOptions == null ? null : replicaOptions.peers()),
                    lock,
                    workers);
            onFailure = store::release;
            store.recover(start, progress, replicaOptions);
            onFailure = () -> {};
            return store;
        } finally {
            onFailure.close();
        }
    }

    /** Any record that it wrote by itself would set its log apart from the group's. */
    public static void refuseReplica(Disk disk, StorePaths paths) throws IOException {
        if (disk.exists(paths.raft())) {
            throw new IOException(
                    "%s belongs to a member of a replicated group, and mends itself from the others. Start it with raftNodeId and raftPeers; to take it out of its group for good, delete %s."
                            .formatted(paths.root(), paths.raft()));
        }
    }

    private void recover(RecoveryStart start, ProgressListener progress, @Nullable ReplicaOptions replicaOptions)
            throws IOException {
        try {
            if (replicaOptions == null) {
                new Recovery(parts, progress).run(start);
            } else {
                new ReplicaRecovery(parts, progress).run(start, replicaOptions.commitPosition());
            }
        } catch (FlushFailedException e) {
            parts.health.fail(e);
            throw e;
        } catch (FileSystemException e) {
            throw new IOException("cannot open the store " + parts.paths.root() + ": " + e, e);
        }
    }

    public Appender appender() {
        return parts.appender;
    }

    public MessageReader reader() {
        return parts.reader;
    }

    public MetadataStore metadata() {
        return parts.metadata;
    }

    public StoredSettings settings() {
        return new StoredSettings(parts.state.settings(), parts.stateWriter, parts.diskGuard, parts.log);
    }

    public ConsumerOffsets offsets() {
        return parts.offsets;
    }

    public DeliveryService delivery() {
        return parts.delivery;
    }

    /** Only for a store without threads. */
    public HandBack handBack() {
        return parts.deliveryParts.handBack;
    }

    public StoreCounters counters() {
        return parts.counters;
    }

    public StoreMonitor monitor() {
        return new StoreMonitor(parts);
    }

    /** Only for a store that was opened as one. */
    public StoreReplica replica() {
        return new StoreReplica(parts);
    }

    /** There is one listener. */
    public void onVisible(QueueListener listener) {
        parts.visibility.listen(listener);
    }

    /** For a store without threads: does a task once, and returns whether more of it is waiting. */
    public boolean step(StoreTask task) throws IOException {
        return task.runOn(parts);
    }

    /** A clean stop, which leaves a store that RocketMQ can open. If it throws, the next start recovers as from a crash. */
    @Override
    public synchronized void close() throws IOException {
        if (closed) {
            return;
        }
        closed = true;
        try {
            if (!parts.isReplica && !parts.health.hasFailed()) {
                finishImport();
            }
            parts.health.beginClosing();
            parts.repairService.cancel();
            stopThreads();
            if (!parts.isReplica) {
                finishRun();
            } else if (parts.health.isFollowing() && !parts.health.hasFailed()) {
                parts.dispatcher.catchUp();
                parts.checkpointer.save();
            } else { // nobody may be left waiting for the group
                parts.flusher.failWaiters(new IOException("this node is no longer the leader of its group"));
            }
        } catch (FlushFailedException e) {
            parts.health.fail(e);
            throw e;
        } finally {
            release();
        }
    }

    private void stopThreads() throws IOException {
        try {
            threads.stop();
            if (!workers.stop()) {
                LOG.warn("A read is still waiting for the disk; stopping without it");
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("interrupted while stopping the store");
        }
    }

    private void finishRun() throws IOException {
        parts.flusher.flush(); // first, so that those who wait are answered whatever fails below
        parts.diskGuard.releaseHeadroomIfFull();
        parts.offsets.write();
        parts.stateWriter.commitSnapshot(List::of); // a second copy, should the first records of the state rot
        parts.appender.stopRun();
        parts.flusher.flush();
        parts.dispatcher.catchUp();
        DispatchPosition end = parts.checkpointer.saveAtStop();
        if (parts.repairService.hasWork()) {
            LOG.warn(
                    "Stopped while rebuilding queues or index; the next start goes on with that. Until it is done, RocketMQ must not open this store.");
        } else {
            parts.shutdownMarkers.markStopped(end);
            long waiting = IntStream.range(0, PendingRecord.KINDS)
                    .mapToLong(parts.pendingIndex::count)
                    .sum();
            if (waiting > 0) {
                LOG.info(
                        "{} delayed, half or popped message(s) wait for the next start. Before RocketMQ opens this store, run bin/store.sh hand-back.",
                        waiting);
            }
        }
    }

    private void finishImport() throws IOException {
        try {
            parts.deliveryParts.importer.finishIfBegun();
        } catch (FlushFailedException e) {
            throw e;
        } catch (IOException e) {
            LOG.warn(
                    "Stopped while taking over RocketMQ's pending messages; the next start goes on with that. Until it is done, RocketMQ must not open this store: {}",
                    e.getMessage());
        }
    }

    private void release() throws IOException {
        try (lock;
                parts.log;
                parts.files;
                parts.dispatcher) {
            parts.repairService.close();
        }
    }
}
