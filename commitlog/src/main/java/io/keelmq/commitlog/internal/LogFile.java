package io.keelmq.commitlog.internal;

import io.keelmq.commitlog.internal.disk.Disk;
import io.keelmq.commitlog.internal.disk.DiskFile;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Represents one CommitLog file. The file is memory-mapped while readers pin it, and unmapped only after the last
 * reader has released it. Thread-safe.
 */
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

    /** Returns the CommitLog offset of the file's first byte. */
    public long start() {
        return start;
    }

    public long end() {
        return start + sizeBytes;
    }

    /**
     * Returns the mapped bytes, which are valid until {@link #unpin}, or null if the file has expired or is missing.
     */
    synchronized @Nullable ByteBuffer pin() throws IOException {
        if (retired) {
            return null;
        }
        if (mapping == null) {
            try (DiskFile file = disk.openToRead(path)) {
                // Accessing a mapping beyond the end of its file crashes the JVM.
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

    /** Unmaps the file, unless it is pinned or was used since the last call. */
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
