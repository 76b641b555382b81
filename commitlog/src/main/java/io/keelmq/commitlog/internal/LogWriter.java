package io.keelmq.commitlog.internal;

import io.keelmq.commitlog.internal.disk.DiskFile;
import io.keelmq.commitlog.internal.disk.FlushFailedException;
import io.keelmq.commitlog.internal.disk.Zeros;
import io.keelmq.message.internal.RecordLayout;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentSkipListMap;
import org.jspecify.annotations.Nullable;

/**
 * Writes bytes to the CommitLog and flushes them. One thread at a time may write, and one at a time may flush.
 *
 * <p>It uses write calls and not the memory mapping. That costs one system call per batch instead of one page fault per
 * page, and a full disk gives an exception instead of a signal.
 */
public final class LogWriter implements Closeable {
    /** For a smaller write, allocating disk blocks during the fsync costs more than zeroing them in advance. */
    private static final int SMALL_WRITE_BYTES = 16 << 10;

    /** Replaces the local fsync in a replica set. */
    public interface Replicator {
        /** The future completes when these bytes would survive the loss of this machine. Calls come in log order. */
        CompletableFuture<Void> replicate(long from, long to) throws IOException;
    }

    private final LogFiles files;
    private final ConcurrentSkipListMap<Long, DiskFile> unflushedFiles = new ConcurrentSkipListMap<>();
    private long zeroedUpTo;
    private volatile @Nullable Replicator replicator;
    private volatile long written;
    private volatile long flushed;

    public LogWriter(LogFiles files) {
        this.files = files;
    }

    /** Sets the end of the log. Everything before it must be on disk, and everything after it zero. */
    public void resumeAt(long position) {
        written = position;
        flushed = position;
    }

    /** From now on, a flush replicates the log instead of calling fsync. */
    public void replicateWith(Replicator value) {
        replicator = value;
    }

    /** Thread-safe. */
    public long written() {
        return written;
    }

    /** Returns the position up to which the log is durable. Thread-safe. */
    public long flushed() {
        return flushed;
    }

    /**
     * Writes bytes that lie within one file and start at or before the end of the log. If it throws, the bytes are not
     * in the log. After a {@link FlushFailedException} they may be, and nothing more may be written.
     *
     * @param flushFollows whether a sender is waiting for these bytes to be flushed
     */
    public void write(long position, ByteBuffer bytes, boolean flushFollows) throws IOException {
        int count = bytes.remaining();
        if (position + count <= written) {
            return;
        }
        DiskFile file = put(position, bytes);
        if (flushFollows && replicator == null && count < SMALL_WRITE_BYTES) {
            zeroAhead(file, position + count);
        }
        written = position + count;
    }

    /** Ends the current file with an end-of-file marker. */
    public void closeFile() throws IOException {
        long end = files.endOf(written);
        put(written, blank((int) (end - written)));
        written = end;
    }

    static ByteBuffer blank(int restOfFileBytes) {
        return ByteBuffer.allocate(RecordLayout.BLANK_BYTES)
                .putInt(restOfFileBytes)
                .putInt(RecordLayout.MAGIC_BLANK)
                .flip();
    }

    private DiskFile put(long position, ByteBuffer bytes) throws IOException {
        long start = files.startOf(position);
        long end = position + bytes.remaining();
        if (position > written || end > files.endOf(position)) {
            throw new IllegalArgumentException(
                    "bytes [%d, %d) do not continue a log that ends at %d".formatted(position, end, written));
        }
        DiskFile file = unflushedFiles.get(start);
        if (file == null) {
            file = files.openToWrite(position);
            unflushedFiles.put(start, file);
        }
        try {
            file.write(bytes, position - start);
        } catch (IOException e) {
            erase(file, written - start, end - start, files.pathOf(position));
            throw e;
        }
        return file;
    }

    /** Erases a partial write, because it may contain whole records that recovery would bring back. */
    private static void erase(DiskFile file, long from, long to, Path path) throws FlushFailedException {
        try {
            try {
                Zeros.write(file, from, to);
            } catch (IOException stillFull) {
                if (!Zeros.isAllZero(file, from, to)) {
                    throw stillFull;
                }
            }
            file.flush();
        } catch (IOException e) {
            throw e instanceof FlushFailedException failed ? failed : new FlushFailedException(path, e);
        }
    }

    /** Zeroes the next blocks. Flushing allocated blocks avoids the file system's journal, which halves the latency. */
    private void zeroAhead(DiskFile file, long end) {
        if (end > zeroedUpTo) {
            long start = files.startOf(end - 1);
            zeroedUpTo = Math.min(start + files.fileBytes(), end + Zeros.MAX_BYTES);
            try {
                Zeros.write(file, end - start, zeroedUpTo - start);
            } catch (IOException diskFull) {
                // Zeroing is only an optimization, and the next write reports the full disk.
            }
        }
    }

    /** Flushes these written bytes. Only in a replica set can the future be incomplete on return. */
    CompletableFuture<Void> flush(long from, long to) throws IOException {
        Replicator current = replicator;
        if (from < to && current != null) {
            return current.replicate(from, to);
        }
        if (from < to) {
            flushFiles(to);
        }
        return CompletableFuture.completedFuture(null);
    }

    void markFlushed(long position) {
        flushed = position;
    }

    /** Flushes the local files of a replica, which {@link #flush} does not. Thread-safe. */
    public void flushLocally() throws IOException {
        if (replicator != null) {
            flushFiles(written);
        }
    }

    private synchronized void flushFiles(long target) throws IOException {
        for (var entry : unflushedFiles.headMap(target).entrySet()) {
            entry.getValue().flush();
            if (files.endOf(entry.getKey()) <= target) {
                unflushedFiles.remove(entry.getKey());
                entry.getValue().close();
            }
        }
    }

    @Override
    public synchronized void close() throws IOException {
        for (DiskFile file : unflushedFiles.values()) {
            file.close();
        }
    }
}
