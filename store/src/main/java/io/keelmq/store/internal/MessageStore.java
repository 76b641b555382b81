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

/**
 * Opens, recovers and closes a store, and gives access to its appender, reader, metadata, consumer offsets and delivery
 * service. The messages of its exceptions are written for operators.
 */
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

    /** Opens and recovers a store. The caller must {@link #start} it. */
    public static MessageStore open(StoreConfig config, Disk disk, ProgressListener progress) throws IOException {
        return open(config, disk, Time.SYSTEM, StoreExecutors.threads(), progress);
    }

    /**
     * Opens the store of a replica set's node, as a follower whose log is committed up to {@code commitPosition}. The
     * caller must {@link #start} it.
     */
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

    /** Like {@link #openReplica}, but without threads, as {@link #openStepped}. */
    public static MessageStore openSteppedReplica(
            StoreConfig config, Disk disk, Time time, long commitPosition, PeerLogSource peers) throws IOException {
        return open(
                config,
                disk,
                time,
                StoreExecutors.CALLER,
                (activity, done, total) -> {},
                StoreLock.acquire(disk, new StorePaths(config.root())),
                new ReplicaOptions(commitPosition, peers));
    }

    /**
     * Starts the background threads. They run retention, so the stored {@link #settings} must have been applied first.
     */
    public void start() {
        wiring.threads.start();
    }

    /**
     * Finishes a single broker's repairs and its import from RocketMQ, closes the store, and returns the end of its
     * log.
     */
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

    /** Opens a store without threads: reads run on the caller's thread, and background work only in {@link #step}. */
    public static MessageStore openStepped(StoreConfig config, Disk disk, Time time, ProgressListener progress)
            throws IOException {
        return open(config, disk, time, StoreExecutors.CALLER, progress);
    }

    /** Like {@link #openStepped}, for a caller that already holds the store's lock and keeps it. */
    public static MessageStore openLocked(StoreConfig config, Disk disk, Time time, ProgressListener progress)
            throws IOException {
        return open(config, disk, time, StoreExecutors.CALLER, progress, () -> {}, null);
    }

    /** Throws, as {@link #open} would, if the store is in use. It changes nothing. */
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

    /**
     * Throws if the store belongs to a replica set, because a record written outside it would make the logs diverge.
     */
    public static void refuseReplica(Disk disk, StorePaths paths) throws IOException {
        if (disk.exists(paths.raft())) {
            throw new IOException(
                    "%s belongs to a node of a replica set, which repairs itself from the other nodes. Start it with raftNodeId and raftPeers; to remove it from its replica set permanently, delete %s."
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

    /** Only for a store opened with {@link #openReplica}. */
    public StoreReplica replica() {
        return wiring.replica();
    }

    /** Sets the one listener for messages that become visible to consumers. */
    public void onVisible(QueueListener listener) {
        wiring.visibility.listen(listener);
    }

    /** Runs one step of a task in a store without threads, and returns whether the task has more work. */
    public boolean step(StoreTask task) throws IOException {
        return wiring.tasks.run(task);
    }

    /**
     * Stops cleanly, which leaves a store that RocketMQ can open. If it throws, the next start recovers as after a
     * crash.
     */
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
