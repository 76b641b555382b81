package io.keelmq.store.internal.offline;

import io.keelmq.commitlog.internal.disk.Disk;
import io.keelmq.commitlog.internal.disk.OffsetFileName;
import io.keelmq.commitlog.internal.disk.SystemDisk;
import io.keelmq.commitlog.internal.disk.Time;
import io.keelmq.message.internal.Host;
import io.keelmq.store.internal.MessageStore;
import io.keelmq.store.internal.config.DeliveryPolicy;
import io.keelmq.store.internal.config.DiskLimit;
import io.keelmq.store.internal.config.FileSizes;
import io.keelmq.store.internal.config.FlushMode;
import io.keelmq.store.internal.config.FlushPolicy;
import io.keelmq.store.internal.config.RetentionPolicy;
import io.keelmq.store.internal.config.StoreConfig;
import io.keelmq.store.internal.recovery.StoreLock;
import io.keelmq.store.internal.rocketmq.UnsupportedStores;
import io.keelmq.store.internal.support.ProgressListener;
import io.keelmq.store.internal.support.StorePaths;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.jspecify.annotations.Nullable;

/**
 * Locks the store of a stopped broker for the offline commands. Opening it runs no recovery and changes nothing. Not
 * thread-safe.
 */
public final class OfflineStore implements Closeable {
    final Disk disk = SystemDisk.INSTANCE;
    final StorePaths paths;
    final Path logDirectory;
    final SizeOverrides given;
    private @Nullable Closeable lock;

    private OfflineStore(Path root, Path logDirectory, SizeOverrides given) {
        this.paths = new StorePaths(root);
        this.logDirectory = logDirectory;
        this.given = given;
    }

    /**
     * Refuses a folder that is not a store, and a store that is in use, of an unsupported kind or in a newer format.
     */
    public static OfflineStore open(Path root, Path logDirectory, SizeOverrides given) throws IOException {
        OfflineStore store = new OfflineStore(root, logDirectory, given);
        store.requireStore();
        store.lockToRead();
        try (StoreFiles files = store.files()) {
            files.requireKnownFormat();
            return store;
        } catch (IOException | RuntimeException e) {
            store.close();
            throw e;
        }
    }

    private void requireStore() throws IOException {
        if (!disk.isDirectory(paths.root())) {
            throw new IOException(paths.root() + " is not a folder. Name the store with --store.");
        }
        UnsupportedStores.refuse(disk, paths);
        if (OffsetFileName.list(disk, logDirectory).isEmpty()) {
            throw new IOException(("%s is not a store: there is no log file in %s. "
                            + "Name the store with --store, and a log in another folder with --commitlog.")
                    .formatted(paths.root(), logDirectory));
        }
    }

    /** Without a lock file nobody has the store open, and a reader must not create one. */
    private void lockToRead() throws IOException {
        if (Files.isWritable(paths.lock())) {
            lock = StoreLock.acquire(disk, paths);
        } else if (disk.exists(paths.lock())) { // a backup, or another user's store
            FileChannel channel = FileChannel.open(paths.lock(), StandardOpenOption.READ);
            if (channel.tryLock(0, 1, true) == null) {
                channel.close();
                throw StoreLock.inUse(paths);
            }
            lock = channel;
        }
    }

    void lockToWrite() throws IOException {
        if (lock == null || !Files.isWritable(paths.lock())) {
            close();
            lock = StoreLock.acquire(disk, paths);
        }
    }

    /** Opens the store as a broker would, but without threads. {@code host} goes into the records that it writes. */
    MessageStore recover(FileSizes sizes, Host host, Time time, ProgressListener progress) throws IOException {
        StoreConfig config = new StoreConfig(
                root(),
                logDirectory,
                host,
                sizes,
                FlushPolicy.DEFAULT.withMode(FlushMode.ASYNC_FLUSH),
                RetentionPolicy.DEFAULT,
                DiskLimit.DEFAULT,
                DeliveryPolicy.DEFAULT);
        return MessageStore.openLocked(config, disk, time, progress);
    }

    /** Opens the store's files in their current state. */
    StoreFiles files() throws IOException {
        return StoreFiles.open(disk, paths, logDirectory, given);
    }

    public Path root() {
        return paths.root();
    }

    /** Returns whether the store belongs to a node of a replica set. */
    public boolean isReplica() {
        return disk.exists(paths.raft());
    }

    /** Returns the folder for backups of damaged bytes. */
    public Path damagedDirectory() {
        return paths.damaged();
    }

    @Override
    public void close() throws IOException {
        Closeable held = lock;
        lock = null;
        if (held != null) {
            held.close();
        }
    }
}
