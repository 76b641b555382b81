package io.keelmq.store.internal.recovery;

import io.keelmq.commitlog.internal.disk.Disk;
import io.keelmq.commitlog.internal.disk.DiskOperations;
import io.keelmq.store.internal.rocketmq.UnsupportedStores;
import io.keelmq.store.internal.support.StorePaths;
import java.io.Closeable;
import java.io.IOException;

/**
 * Locks a store's folder against a second broker or tool, in this process or another. RocketMQ uses the same lock file.
 */
public final class StoreLock {
    private StoreLock() {}

    /**
     * Creates the store's folder if needed. Refuses a store that is in use or of an unsupported kind, without changing
     * it.
     */
    public static Closeable acquire(Disk disk, StorePaths paths) throws IOException {
        UnsupportedStores.refuse(disk, paths);
        DiskOperations.createDirectoriesDurably(disk, paths.root());
        return disk.tryLock(paths.lock()).orElseThrow(() -> inUse(paths));
    }

    public static IOException inUse(StorePaths paths) {
        return new IOException(
                "the store %s is in use by another broker or tool. Stop that one, or set another storePathRootDir."
                        .formatted(paths.root()));
    }
}
