package io.keelmq.store.internal.recovery;

import io.keelmq.commitlog.internal.LogFiles;
import io.keelmq.commitlog.internal.disk.Disk;
import io.keelmq.commitlog.internal.disk.DiskFile;
import io.keelmq.commitlog.internal.disk.DiskOperations;
import io.keelmq.store.internal.support.StorePaths;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Flushes the part of the CommitLog that a crashed process may have left only in the page cache. */
public final class TailFlusher {
    private static final Logger LOG = LoggerFactory.getLogger(TailFlusher.class);
    private static final int REWRITE_BYTES = 256 << 10;

    private final Disk disk;
    private final StorePaths paths;
    private final LogFiles files;

    public TailFlusher(Disk disk, StorePaths paths, LogFiles files) {
        this.disk = disk;
        this.paths = paths;
        this.files = files;
    }

    /** Flushes [from, to), so that no consumer sees a message that a power loss could still take. */
    void flush(long from, long to) throws IOException {
        if (disk.exists(paths.flushFailed())) {
            LOG.warn(
                    "An fsync failed in the last run, so the page cache may hold pages that are not on disk; writing the log's tail again");
            rewrite(from, to);
        }
        files.flushFrom(from);
        DiskOperations.flushIfPresent(disk, paths.keel()); // the checkpoint's directory entry, too
        disk.delete(paths.flushFailed());
    }

    private void rewrite(long from, long to) throws IOException {
        ByteBuffer chunk = ByteBuffer.allocate(Math.min(REWRITE_BYTES, files.fileBytes()));
        for (long start = from; start < to; start = files.endOf(start)) {
            long end = Math.min(to, files.endOf(start));
            try (DiskFile file = files.openToWrite(start)) {
                for (long at = start; at < end; at += chunk.capacity()) {
                    file.read(chunk.clear().limit((int) Math.min(chunk.capacity(), end - at)), at - files.startOf(at));
                    file.write(chunk.flip(), at - files.startOf(at));
                }
            }
        }
    }
}
