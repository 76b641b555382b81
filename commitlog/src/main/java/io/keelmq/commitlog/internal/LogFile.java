package io.keelmq.commitlog.internal;

import io.keelmq.commitlog.internal.disk.Disk;
import io.keelmq.commitlog.internal.disk.DiskFile;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** One file of the log. It is mapped while readers use it, and unmapped only after the last has let go. Any thread. */
public final class LogFile {
    private final Disk disk;
    private final Path path;
    private final long start;
    private final int sizeBytes;
    private final AtomicInteger mappedFiles;
    private DiskFile.@Nullable Mapping mapping;
    private int pins;
    private boolean usedLately;
    private boolean retired;

    LogFile(Disk disk, Path path, long start, int sizeBytes, AtomicInteger mappedFiles) {
        this.disk = disk;
        this.path = path;
        this.start = start;
        this.sizeBytes = sizeBytes;
        this.mappedFiles = mappedFiles;
    }

    public Path path() {
        return path;
    }

    /** The log position of the first byte. */
    public long start() {
        return start;
    }

    public long end() {
        return start + sizeBytes;
    }

    /** The bytes, valid until {@link #unpin}; null if the file has expired or vanished. */
    synchronized @Nullable ByteBuffer pin() throws IOException {
        if (retired) {
            return null;
        }
        if (mapping == null) {
            try (DiskFile file = disk.openToRead(path)) {
                // Touching a mapping beyond the end of its file kills the process.
                mapping = file.map((int) Math.min(sizeBytes, file.size()));
            } catch (NoSuchFileException e) {
                return null;
            }
            mappedFiles.incrementAndGet();
        }
        pins++;
        usedLately = true;
        return mapping.bytes();
    }

    void unpin() {
        boolean lastUser;
        synchronized (this) {
            lastUser = --pins == 0 && retired;
        }
        if (lastUser) {
            unmapIfIdle();
        }
    }

    void retire() {
        synchronized (this) {
            retired = true;
        }
        unmapIfIdle();
    }

    /** Unmaps the file unless it is pinned or has been since the last call. */
    void unmapIfIdle() {
        DiskFile.Mapping idle;
        synchronized (this) {
            boolean keep = pins > 0 || (usedLately && !retired);
            usedLately = false;
            idle = mapping;
            if (keep || idle == null) {
                return;
            }
            mapping = null;
        }
        mappedFiles.decrementAndGet();
        idle.unmap();
    }
}
