package io.keelmq.store.internal.rocketmq;

import io.keelmq.commitlog.internal.disk.Disk;
import io.keelmq.commitlog.internal.disk.DiskOperations;
import io.keelmq.store.internal.dispatch.DispatchPosition;
import io.keelmq.store.internal.support.StorePaths;
import java.io.IOException;
import java.nio.ByteBuffer;

/** Writes RocketMQ's {@code abort} and {@code checkpoint} files, which show whether the last stop was clean. */
public record ShutdownMarkers(Disk disk, StorePaths paths) {
    private static final int CHECKPOINT_BYTES = 4096;
    private static final int QUEUES_POSITION_AT = 40;

    public boolean saysRunning() {
        return disk.exists(paths.abort());
    }

    public void markRunning() throws IOException {
        disk.openOrCreate(paths.abort()).close();
        disk.flushDirectory(paths.root());
    }

    /** Records that the log, ConsumeQueues and IndexFiles are on disk up to the last record. */
    public void markStopped(DispatchPosition end) throws IOException {
        DiskOperations.replace(disk, paths.rocketMqCheckpoint(), checkpointAt(end));
        disk.delete(paths.abort());
        disk.flushDirectory(paths.root());
    }

    /** Returns the content of {@code checkpoint} after a clean stop at this position. */
    public static byte[] checkpointAt(DispatchPosition end) {
        long time = end.storeTimeMillis();
        return ByteBuffer.allocate(CHECKPOINT_BYTES)
                .putLong(time)
                .putLong(time)
                .putLong(time)
                .putLong(QUEUES_POSITION_AT, end.lastRecordPosition())
                .array();
    }
}
