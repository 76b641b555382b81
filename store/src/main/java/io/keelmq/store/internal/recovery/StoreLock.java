package io.keelmq.store.internal.recovery;

import io.keelmq.commitlog.internal.disk.Disk;
import io.keelmq.commitlog.internal.disk.DiskOperations;
import io.keelmq.store.internal.rocketmq.UnsupportedStores;
import io.keelmq.store.internal.support.StorePaths;
import java.io.Closeable;
import java.io.IOException;

/** Keeps a second process, or a second store in this one, away from the files. It is RocketMQ's lock too. */
public final class StoreLock {
    private StoreLock() {}

    /** Creates the store's folder if need be. Refuses a store in use, or of a kind that we cannot read, untouched. */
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
