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
import io.keelmq.store.internal.dispatch.QueueListener;
import io.keelmq.store.internal.metadata.ConsumerOffsets;
import io.keelmq.store.internal.metadata.MetadataStore;
import io.keelmq.store.internal.read.MessageReader;
import io.keelmq.store.internal.recovery.RecoveryStart;
import io.keelmq.store.internal.recovery.StoreLock;
import io.keelmq.store.internal.repair.PeerLogSource;
import io.keelmq.store.internal.replica.StoreReplica;
import io.keelmq.store.internal.support.ProgressListener;
import io.keelmq.store.internal.support.StoreCounters;
import io.keelmq.store.internal.support.StorePaths;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.FileSystemException;
import org.jspecify.annotations.Nullable;

/** A store that is locked, recovered and ready. The messages of its exceptions are fit for an operator. */
public final class MessageStore implements Closeable {
    private final StoreWiring wiring;
    private final Closeable lock;
    private boolean closed;

    private MessageStore(StoreWiring wiring, Closeable lock) {
        this.wiring = wiring;
        this.lock = lock;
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
        wiring.threads.start();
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
        return store.monitor().log().written();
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
            StoreConfig config, Disk disk, Time time, StoreExecutors executors, ProgressListener progress)
            throws IOException {
        return open(
                config, disk, time, executors, progress, StoreLock.acquire(disk, new StorePaths(config.root())), null);
    }

    private static MessageStore open(
            StoreConfig config,
            Disk disk,
            Time time,
            StoreExecutors executors,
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
                    new StoreWiring(
                            config,
                            disk,
                            time,
                            files,
                            start.checkpoint(),
                            executors,
                            progress,
                            replicaOptions == null ? null : replicaOptions.peers()),
                    lock);
            onFailure = store::release;
            store.recover(start, paths, replicaOptions);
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

    private void recover(RecoveryStart start, StorePaths paths, @Nullable ReplicaOptions replicaOptions)
            throws IOException {
        try {
            if (replicaOptions == null) {
                wiring.recovery().run(start);
            } else {
                wiring.replicaRecovery().run(start, replicaOptions.commitPosition());
            }
        } catch (FlushFailedException e) {
            wiring.health.fail(e);
            throw e;
        } catch (FileSystemException e) {
            throw new IOException("cannot open the store " + paths.root() + ": " + e, e);
        }
    }

    public Appender appender() {
        return wiring.appender;
    }

    public MessageReader reader() {
        return wiring.reader;
    }

    public MetadataStore metadata() {
        return wiring.metadata;
    }

    public StoredSettings settings() {
        return wiring.settings();
    }

    public ConsumerOffsets offsets() {
        return wiring.offsets;
    }

    public DeliveryService delivery() {
        return wiring.delivery;
    }

    /** Only for a store without threads. */
    public HandBack handBack() {
        return wiring.handBack;
    }

    public StoreCounters counters() {
        return wiring.counters;
    }

    public StoreMonitor monitor() {
        return wiring.monitor();
    }

    /** Only for a store that was opened as one. */
    public StoreReplica replica() {
        return wiring.replica();
    }

    /** There is one listener. */
    public void onVisible(QueueListener listener) {
        wiring.visibility.listen(listener);
    }

    /** For a store without threads: does a task once, and returns whether more of it is waiting. */
    public boolean step(StoreTask task) throws IOException {
        return wiring.tasks.run(task);
    }

    /** A clean stop, which leaves a store that RocketMQ can open. If it throws, the next start recovers as from a crash. */
    @Override
    public synchronized void close() throws IOException {
        if (closed) {
            return;
        }
        closed = true;
        try {
            wiring.shutdown.run();
        } catch (FlushFailedException e) {
            wiring.health.fail(e);
            throw e;
        } finally {
            release();
        }
    }

    private void release() throws IOException {
        try (lock) {
            wiring.close();
        }
    }
}
