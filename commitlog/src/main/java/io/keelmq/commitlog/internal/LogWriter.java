package io.keelmq.commitlog.internal;

import io.keelmq.commitlog.internal.disk.DiskFile;
import io.keelmq.commitlog.internal.disk.FlushFailedException;
import io.keelmq.commitlog.internal.disk.Zeros;
import io.keelmq.message.internal.RecordLayout;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.concurrent.ConcurrentSkipListMap;
import org.jspecify.annotations.Nullable;

/**
 * Puts bytes at their position in the log, and forces them. One thread at a time writes, and one at a time forces.
 *
 * <p>It writes by system call and not through the mapping: that is one call a batch in place of one fault a page, and
 * a full disk is an error in place of a signal.
 */
public final class LogWriter implements Closeable {
    /** Below this, allocating blocks costs a force more than writing the bytes twice would. */
    private static final int SMALL_WRITE_BYTES = 16 << 10;

    /** What takes the place of the force in a replicated group. */
    public interface Replicator {
        /** Returns once these bytes would outlast this machine. */
        void replicate(long from, long to) throws IOException;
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

    /** Sets the end of the log. All before it must be on disk, and all behind it zero. */
    public void resumeAt(long position) {
        written = position;
        flushed = position;
    }

    /** From now on, forced means secured there. */
    public void replicateWith(Replicator value) {
        replicator = value;
    }

    /** Any thread. */
    public long written() {
        return written;
    }

    /** Any thread. */
    public long flushed() {
        return flushed;
    }

    /**
     * Writes bytes that lie within one file, at or before the end of the log. If it throws, they are not in the log,
     * unless it is a {@link FlushFailedException}: then nothing more may be written.
     *
     * @param flushFollows whether a sender waits for these bytes to be forced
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

    /** Closes the current file with a blank. */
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

    /** The part of a failed write that got through may hold whole records, which recovery would bring back. */
    private static void erase(DiskFile file, long from, long to, Path path) throws FlushFailedException {
        try {
            try {
                Zeros.write(file, from, to);
            } catch (IOException stillFull) {
                if (!Zeros.cover(file, from, to)) {
                    throw stillFull;
                }
            }
            file.flush();
        } catch (IOException e) {
            throw e instanceof FlushFailedException failed ? failed : new FlushFailedException(path, e);
        }
    }

    /** Forcing blocks that are already allocated spares the file system's journal, which halves the wait. */
    private void zeroAhead(DiskFile file, long end) {
        if (end > zeroedUpTo) {
            long start = files.startOf(end - 1);
            zeroedUpTo = Math.min(start + files.fileBytes(), end + Zeros.MAX_BYTES);
            try {
                Zeros.write(file, end - start, zeroedUpTo - start);
            } catch (IOException diskFull) {
                // Only speed is lost, and the next write reports it.
            }
        }
    }

    /** Forces all that is written. */
    void flush() throws IOException {
        long target = written; // read first: later writes wait for the next force
        if (target == flushed) {
            return;
        }
        Replicator current = replicator;
        if (current == null) {
            flushFiles(target);
        } else {
            current.replicate(flushed, target);
        }
        flushed = target;
    }

    /** Where forcing is left to others, this is the only thing that forces the files. Any thread. */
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
