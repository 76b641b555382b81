package io.keelmq.consumequeue.internal;

import io.keelmq.commitlog.internal.disk.EntryFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Maps the queue offsets of one queue to CommitLog offsets. Only the dispatcher appends; any thread may read. Files are
 * read and flushed outside its lock.
 */
public final class ConsumeQueue {
    private final String topic;
    private final int queueId;
    private final long startPosition;
    final QueueStorage storage;
    final QueueFiles files;
    final QueueWriter writer;
    private volatile long minOffset;
    private volatile long visibleEnd;
    private volatile boolean deleted;
    /** Identifies this queue's blocks in the cache. Replacing it invalidates them. */
    private volatile Object cacheOwner = new Object();

    // Used only by the checkpoint thread.
    private long flushedEnd;
    private long trimmedBelow;

    public ConsumeQueue(QueueStorage storage, QueueState state) {
        this.topic = state.topic();
        this.queueId = state.queueId();
        this.startPosition = state.startPosition();
        this.storage = storage;
        this.files = new QueueFiles(storage, topic, queueId, startPosition);
        this.writer = new QueueWriter(storage, files, true);
        writer.resumeAt(state.next(), state.openSum(), state.lastPosition(), state.lastBytes());
        minOffset = state.minOffset();
        visibleEnd = state.next();
        flushedEnd = state.next();
    }

    public String topic() {
        return topic;
    }

    public int queueId() {
        return queueId;
    }

    /** Returns the CommitLog offset at which the queue was created. None of its messages is older. */
    public long startPosition() {
        return startPosition;
    }

    /** Returns the first readable offset. */
    public long minOffset() {
        return minOffset;
    }

    /** Returns the offset after the last message that consumers may see. */
    public long visibleEnd() {
        return visibleEnd;
    }

    public boolean isDeleted() {
        return deleted;
    }

    /** Returns the offset that the next message gets. */
    public synchronized long next() {
        return writer.next();
    }

    /** Returns the newest message's position, or the queue's start position if it never had a message. */
    public synchronized long lastPosition() {
        return Math.max(startPosition, writer.lastPosition());
    }

    /** Adds a message if it has the next offset. */
    public synchronized boolean appendIfNext(long offset, long position, int recordBytes, long tagHash) {
        boolean isNext = offset == writer.next();
        if (isNext) {
            writer.append(position, recordBytes, tagHash);
        }
        return isNext;
    }

    /** Adds a message, and marks any skipped offsets as lost. Returns false if the offset is already used. */
    public synchronized boolean append(long offset, long position, int recordBytes, long tagHash) {
        if (offset != writer.next() && !skipTo(offset)) {
            return false;
        }
        writer.append(position, recordBytes, tagHash);
        return true;
    }

    /** Reserves all offsets before this one, so that they are not reused. Returns false if they are already used. */
    public synchronized boolean skipTo(long offset) {
        if (offset <= writer.next()) {
            return false;
        }
        if (writer.lastBytes() == 0) {
            // All earlier messages have expired. The last filler entry tells RocketMQ where the queue continues.
            if (files.fileStart(offset - 1) > writer.next()) {
                writer.resumeAt(files.fileStart(offset - 1), 0, 0, 0);
            }
            visibleEnd = offset;
            minOffset = offset;
        }
        writer.skipTo(offset);
        return true;
    }

    public synchronized void makeVisibleUpTo(long offset) {
        visibleEnd = Math.max(visibleEnd, offset);
    }

    public synchronized void raiseMinOffset(long offset) {
        makeVisibleUpTo(offset);
        minOffset = Math.max(minOffset, offset);
    }

    /**
     * Returns entries from a readable offset on if they are in memory, and otherwise null.
     *
     * @param wanted how many the caller expects to need; it may get more or fewer, but at least one
     */
    public @Nullable QueueBlock peek(long offset, int wanted) {
        long written;
        synchronized (this) {
            written = writer.written();
            if (offset >= writer.written() && offset < writer.next()) {
                return writer.copy(offset, Math.min(writer.next(), offset + wanted));
            }
        }
        QueueBlock cached = storage.cached(cacheOwner, files.seed, files.blockStart(offset));
        // Do not use a block that has grown since it was cached, or the same pull would end early every time.
        long needed = Math.min(offset + wanted, Math.min(written, files.blockEnd(offset)));
        return cached != null && offset < cached.endOffset() && needed <= cached.endOffset() ? cached : null;
    }

    /** Like {@link #peek}, but reads from disk if needed. Throws {@link DamagedQueueException}. */
    public QueueBlock read(long offset, int wanted) throws IOException {
        QueueBlock block = peek(offset, wanted);
        if (block == null) {
            Object owner = cacheOwner;
            block = readWritten(offset);
            if (block == null) {
                throw new DamagedQueueException(
                        this,
                        files.fileOf(offset).path(),
                        (long) files.indexOf(files.blockStart(offset)) * QueueBlock.ENTRY_BYTES);
            }
            storage.cache(owner, files.seed, block);
        }
        return block;
    }

    @Nullable
    QueueBlock readWritten(long offset) throws IOException {
        long written;
        long openSum;
        synchronized (this) {
            written = writer.written();
            openSum = writer.openSum();
        }
        return offset < written ? files.readBlock(offset, written, openSum) : null;
    }

    /** Returns the first visible offset whose message is at or after this CommitLog offset, or else the visible end. */
    public long offsetAtPosition(long position) throws IOException {
        long low = minOffset;
        long high = visibleEnd;
        if (position <= startPosition) {
            return low;
        }
        if (lastPosition() < position) {
            return high;
        }
        for (long probe = low; low < high; probe = (low + high) >>> 1) { // the first offset is the likeliest result
            if (read(probe, 1).position(probe) >= position) {
                high = probe;
            } else {
                low = probe + 1;
            }
        }
        return low;
    }

    /**
     * Returns the first offset of the oldest file to keep. The last file always stays, because RocketMQ reads the next
     * offset from it.
     */
    long firstKept() {
        return files.fileStart(Math.max(0, Math.min(minOffset, next() - 1)));
    }

    public boolean filesArePresent() throws IOException {
        long written;
        synchronized (this) {
            written = writer.written();
        }
        return files.arePresent(firstKept(), written);
    }

    void forgetCachedBlocks() {
        cacheOwner = new Object();
    }

    public synchronized QueueState state() {
        return new QueueState(
                topic,
                queueId,
                startPosition,
                minOffset,
                writer.next(),
                writer.sumAtNext(),
                writer.lastPosition(),
                writer.lastBytes());
    }

    /** Writes the entries that are only in memory. */
    public synchronized void write() throws IOException {
        if (!deleted) {
            writer.writeAll();
        }
    }

    /** Returns whether any entry before {@code end} has yet to be flushed. */
    public boolean needsFlush(long end) {
        return !deleted && end > flushedEnd;
    }

    /** Flushes the entries before {@code end}, and adds the paths that the caller must flush with them. */
    public void flush(long end, Set<Path> directories) throws IOException {
        if (needsFlush(end)) {
            files.flush(Math.max(flushedEnd, firstKept()), end, false, directories);
        }
    }

    /** Records that the entries before {@code end} are durable. */
    public void markFlushed(long end) {
        flushedEnd = Math.max(flushedEnd, end);
    }

    /** Deletes the files that a checkpoint with this state no longer needs. */
    public synchronized void trim(QueueState saved) throws IOException {
        long keepFrom = files.fileStart(Math.max(0, Math.min(saved.minOffset(), saved.next() - 1)));
        if (!deleted && keepFrom > trimmedBelow) {
            files.deleteOutside(keepFrom, Long.MAX_VALUE);
            trimmedBelow = keepFrom;
        }
    }

    /** Removes the entries after the end of the queue from its files, where a crash may have left some. */
    public synchronized void truncate() throws IOException {
        long end = writer.next();
        files.deleteOutside(0, end);
        int index = files.indexOf(end);
        EntryFile file = files.fileOf(end);
        if (index > 0
                && storage.disk.size(file.path()) == file.fileBytes()
                && !Arrays.equals(file.readUnchecked(index, 1), new byte[QueueBlock.ENTRY_BYTES])) {
            file.write(index, new byte[0], 0, 0, 0, true);
        }
    }

    /** Stops all writing. The caller removes the folders. */
    public synchronized void markDeleted() {
        deleted = true;
        writer.discard();
    }

    /** Stops all writing and deletes the files. */
    public void delete() throws IOException {
        markDeleted();
        files.deleteOutside(0, 0);
    }

    @Override
    public String toString() {
        return topic + "/" + queueId;
    }
}
