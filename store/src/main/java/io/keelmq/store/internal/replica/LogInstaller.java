package io.keelmq.store.internal.replica;

import io.keelmq.commitlog.internal.LogFiles;
import io.keelmq.commitlog.internal.disk.Disk;
import io.keelmq.commitlog.internal.disk.DiskFile;
import io.keelmq.commitlog.internal.disk.DiskOperations;
import io.keelmq.store.internal.config.StoreConfig;
import io.keelmq.store.internal.recovery.StoreLock;
import io.keelmq.store.internal.support.StorePaths;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;

/**
 * Writes CommitLog bytes from another node into a closed store, for a replica that catches up. The next start builds
 * the derived indexes. Not thread-safe.
 */
public final class LogInstaller implements Closeable {
    private final StoreConfig config;
    private final Disk disk;
    private final StorePaths paths;
    private final Closeable lock;
    private LogFiles files;

    public LogInstaller(StoreConfig config, Disk disk) throws IOException {
        this.config = config;
        this.disk = disk;
        paths = new StorePaths(config.root());
        files = LogFiles.open(disk, config.logDirectory(), config.sizes().logFileBytes());
        lock = StoreLock.acquire(disk, paths);
    }

    /** Whether a store has any record. */
    public static boolean hasLog(StoreConfig config, Disk disk) throws IOException {
        try (LogFiles log =
                LogFiles.open(disk, config.logDirectory(), config.sizes().logFileBytes())) {
            return log.dataEnd() > log.firstPosition();
        }
    }

    public static boolean hasDerivedFiles(StoreConfig config, Disk disk) throws IOException {
        StorePaths paths = new StorePaths(config.root());
        return !disk.list(paths.queues()).isEmpty()
                || !disk.list(paths.config()).isEmpty();
    }

    /** Deletes the log and all derived files, and starts an empty log at this position. */
    public void reset(long position, int fileBytes) throws IOException {
        files.close();
        for (Path path : List.of(
                paths.checkpoint(),
                paths.queues(),
                paths.queueSums(),
                paths.index(),
                paths.indexSums(),
                paths.config())) {
            DiskOperations.deleteTree(disk, path);
        }
        DiskOperations.flushIfPresent(disk, paths.keel());
        while (files.deleteOldestBelow(Long.MAX_VALUE)) {
            // Delete one file at a time, so that a crash leaves no hole.
        }
        files = LogFiles.open(disk, config.logDirectory(), fileBytes);
        files.prepare(position);
    }

    /**
     * Creates empty files before the oldest one, back to this position. The next start replays the whole log and treats
     * them as damage.
     */
    public void extendBackTo(long position) throws IOException {
        disk.delete(paths.checkpoint());
        DiskOperations.flushIfPresent(disk, paths.keel());
        while (files.firstPosition() > position) {
            files.prepare(files.firstPosition() - 1);
        }
    }

    /** Writes bytes that lie within one file. */
    public void write(long position, ByteBuffer bytes) throws IOException {
        try (DiskFile file = files.openToWrite(position)) {
            file.write(bytes, position - files.startOf(position));
        }
    }

    public void flushFrom(long position) throws IOException {
        files.flushFrom(position);
    }

    @Override
    public void close() throws IOException {
        try (lock) {
            files.close();
        }
    }
}
