package io.keelmq.commitlog.internal;

import io.keelmq.commitlog.internal.disk.Disk;
import io.keelmq.commitlog.internal.disk.DiskFile;
import io.keelmq.commitlog.internal.disk.DiskOperations;
import io.keelmq.commitlog.internal.disk.OffsetFileName;
import io.keelmq.commitlog.internal.disk.Zeros;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds, creates and deletes the CommitLog's files by CommitLog offset. A file in the middle may be missing.
 * Thread-safe.
 */
public final class LogFiles implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(LogFiles.class);
    private static final int MAX_MAPPED_FILES = 512;
    private static final int PAGE_BYTES = 4096;

    private final Disk disk;
    private final Path directory;
    private final int fileBytes;
    private final ConcurrentSkipListMap<Long, LogFile> files = new ConcurrentSkipListMap<>();
    private final AtomicInteger mappedFiles = new AtomicInteger();

    private LogFiles(Disk disk, Path directory, int fileBytes) {
        this.disk = disk;
        this.directory = directory;
        this.fileBytes = fileBytes;
    }

    /**
     * Opens the log without changing any file. Existing files decide the file size; {@code configuredBytes} applies to
     * a new log.
     */
    public static LogFiles open(Disk disk, Path directory, int configuredBytes) throws IOException {
        List<Long> starts = OffsetFileName.list(disk, directory);
        LogFiles log = new LogFiles(disk, directory, fileBytesOf(disk, directory, starts, configuredBytes));
        for (long start : starts) {
            log.files.put(start, log.fileAt(start));
        }
        return log;
    }

    /** Any file may have been truncated or extended, so this picks the likeliest size that all the file names allow. */
    private static int fileBytesOf(Disk disk, Path directory, List<Long> starts, int configuredBytes)
            throws IOException {
        List<Long> lengths = new ArrayList<>();
        long step = 0;
        for (long start : starts) {
            lengths.add(disk.size(directory.resolve(OffsetFileName.of(start))));
            step = BigInteger.valueOf(step).gcd(BigInteger.valueOf(start)).longValue();
        }
        long longest = lengths.stream().max(Long::compare).orElse(0L);
        boolean namesAdjoin = step > 0 && starts.contains(starts.get(0) + step);
        boolean truncated =
                longest == 0 || (longest < configuredBytes && (step == 0 ? longest % PAGE_BYTES : step % longest) != 0);
        long size = namesAdjoin && step % Math.max(1, longest) != 0 && step <= Integer.MAX_VALUE
                ? step
                : truncated ? configuredBytes : longest;
        if (size > Integer.MAX_VALUE || size < PAGE_BYTES || step % size != 0) {
            throw new IOException(("the names of the files in %s do not fit their length of up to %d bytes. "
                            + "Move away those that belong to another store.")
                    .formatted(directory, longest));
        }
        return (int) size;
    }

    private LogFile fileAt(long start) {
        return new LogFile(disk, pathOf(start), start, fileBytes, mappedFiles);
    }

    /** Extends truncated files to their full length. The lost bytes then read as damage. */
    public void restoreLengths() throws IOException {
        for (LogFile file : files.values()) {
            long length = disk.size(file.path());
            if (length < fileBytes) {
                if (length > 0) {
                    LOG.warn("{} was truncated to {} of its {} bytes", file.path(), length, fileBytes);
                }
                try (DiskFile opened = DiskOperations.openSized(disk, file.path(), fileBytes)) {
                    opened.flush();
                }
            }
        }
    }

    public int fileBytes() {
        return fileBytes;
    }

    /** Returns the start of the file that holds this position. */
    public long startOf(long position) {
        return position - position % fileBytes;
    }

    public long endOf(long position) {
        return startOf(position) + fileBytes;
    }

    public Path pathOf(long position) {
        return directory.resolve(OffsetFileName.of(startOf(position)));
    }

    /** Describes a position for an operator, as file and byte. */
    public String describe(long position) {
        return pathOf(position) + " at byte " + position % fileBytes;
    }

    /** Returns the start of the oldest file. */
    public long firstPosition() {
        var first = files.firstEntry();
        return first == null ? 0 : first.getKey();
    }

    /** Returns the files, oldest first. */
    public List<LogFile> all() {
        return List.copyOf(files.values());
    }

    public boolean has(long position) {
        return files.containsKey(startOf(position));
    }

    @Nullable
    LogFile find(long position) {
        if (mappedFiles.get() > MAX_MAPPED_FILES) {
            unmapIdle();
        }
        return files.get(startOf(position));
    }

    /** Returns the start of the first file after this position, or {@link Long#MAX_VALUE} if there is none. */
    long nextStart(long position) {
        Long next = files.higherKey(position);
        return next == null ? Long.MAX_VALUE : next;
    }

    /** Returns the position after the log's last non-zero byte. */
    public long dataEnd() throws IOException {
        for (LogFile file : files.descendingMap().values()) {
            long end = Math.min(fileBytes, disk.dataEnd(file.path()));
            if (end > 0) {
                return file.start() + end;
            }
        }
        return firstPosition();
    }

    /** Durably creates the file for this position, unless it exists. */
    public void prepare(long position) throws IOException {
        if (has(position)) {
            return;
        }
        synchronized (this) {
            if (!has(position)) {
                DiskOperations.createDirectoriesDurably(disk, directory);
                if (files.isEmpty()) { // a killed process may have created the folders without flushing them
                    DiskOperations.flushAncestors(disk, directory);
                }
                try (DiskFile file = DiskOperations.openSized(disk, pathOf(position), fileBytes)) {
                    file.flush();
                }
                disk.flushDirectory(directory);
                files.put(startOf(position), fileAt(startOf(position)));
            }
        }
    }

    /** Opens the file for this position for writing, creating it if need be. */
    public DiskFile openToWrite(long position) throws IOException {
        prepare(position);
        return disk.openOrCreate(pathOf(position));
    }

    /** Flushes all files from this position on, and their directory. */
    public void flushFrom(long position) throws IOException {
        for (LogFile file : files.tailMap(startOf(position)).values()) {
            DiskOperations.flushIfPresent(disk, file.path());
        }
        DiskOperations.flushIfPresent(disk, directory);
        DiskOperations.flushIfPresent(disk, DiskOperations.parentOf(directory));
    }

    /** Zeroes the log from this position on, without flushing. */
    public void eraseFrom(long position) throws IOException {
        for (LogFile file : files.tailMap(startOf(position)).descendingMap().values()) {
            long end = Math.min(fileBytes, disk.dataEnd(file.path()));
            long from = Math.max(0, position - file.start());
            if (end > from) {
                try (DiskFile opened = disk.openOrCreate(file.path())) {
                    Zeros.write(opened, from, end);
                }
            }
        }
    }

    /** Deletes the oldest file if it ends at or before this position. Readers that have pinned it can go on reading. */
    public boolean deleteOldestBelow(long position) throws IOException {
        var oldest = files.firstEntry();
        if (oldest == null || oldest.getValue().end() > position) {
            return false;
        }
        files.remove(oldest.getKey());
        oldest.getValue().retire();
        try {
            disk.delete(oldest.getValue().path());
        } catch (IOException e) {
            files.put(oldest.getKey(), fileAt(oldest.getKey()));
            throw e;
        }
        // Flush each deletion: a power loss that undid only an earlier one would leave a hole in the log.
        disk.flushDirectory(directory);
        return true;
    }

    /** Unmaps the files that nobody has read since the last call, which frees their page tables. */
    public void unmapIdle() {
        files.values().forEach(LogFile::unmapIfIdle);
    }

    @Override
    public void close() {
        files.values().forEach(LogFile::retire);
    }
}
