package io.keelmq.consumequeue.internal;

import io.keelmq.commitlog.internal.disk.EntryFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Rebuilds the damaged part of a ConsumeQueue from the CommitLog, while the queue keeps growing. The caller passes it
 * the queue's records in [{@link #scanFrom}, {@link #scanTo}). Not thread-safe.
 */
public final class QueueRepair implements QueueStorage.QueueFlush {
    private final ConsumeQueue queue;
    private final QueueFiles files;
    private final QueueWriter rewriter;
    private final long from;
    private final long to;
    private final long scanFrom;
    private final long scanTo;

    private QueueRepair(ConsumeQueue queue, long from, long to, @Nullable QueueBlock before, long scanTo) {
        this.queue = queue;
        this.files = queue.files;
        this.rewriter = new QueueWriter(queue.storage, files, false);
        this.from = from;
        this.to = to;
        this.scanTo = scanTo;
        if (before == null || before.recordBytes(from - 1) == QueueBlock.FILLER_BYTES) {
            rewriter.resumeAt(from, 0, 0, 0);
            scanFrom = queue.startPosition();
        } else {
            rewriter.resumeAt(from, 0, before.position(from - 1), before.recordBytes(from - 1));
            scanFrom = before.position(from - 1);
        }
    }

    /** Checks every block of the queue, and returns empty if all are valid. */
    public static Optional<QueueRepair> plan(ConsumeQueue queue) throws IOException {
        long first = queue.firstKept();
        long written;
        long scanTo;
        synchronized (queue) {
            if (queue.isDeleted()) {
                return Optional.empty();
            }
            written = queue.writer.written();
            scanTo = queue.lastPosition() + queue.writer.lastBytes();
            queue.files.restoreLengths(first, written);
        }
        long from = -1;
        long to = -1;
        long validFrom = scanTo;
        QueueBlock before = null;
        for (long offset = first; offset < written; offset = queue.files.blockEnd(offset)) {
            QueueBlock block = queue.readWritten(offset);
            if (block == null) {
                from = from < 0 ? offset : from;
                to = Math.min(written, queue.files.blockEnd(offset));
                validFrom = scanTo;
            } else if (from < 0) {
                before = block;
            } else if (offset == to && block.recordBytes(offset) != QueueBlock.FILLER_BYTES) {
                validFrom = block.position(offset) + block.recordBytes(offset);
            }
        }
        return from < 0 ? Optional.empty() : Optional.of(new QueueRepair(queue, from, to, before, validFrom));
    }

    public ConsumeQueue queue() {
        return queue;
    }

    public long scanFrom() {
        return scanFrom;
    }

    public long scanTo() {
        return scanTo;
    }

    /** Accepts a record of this queue. Records must come in log order. */
    public void offer(long offset, long position, int recordBytes, long tagHash) {
        if (position >= scanFrom && position < scanTo && offset >= rewriter.next() && offset < to) {
            synchronized (queue) {
                if (!queue.isDeleted()) {
                    rewriter.skipTo(offset);
                    rewriter.append(position, recordBytes, tagHash);
                }
            }
        }
    }

    /** Marks the offsets that the log did not have as lost, and writes the remaining entries. */
    public void finish() throws IOException {
        synchronized (queue) {
            if (!queue.isDeleted()) {
                rewriter.skipTo(to);
                rewriter.writeAll();
                if (to != files.blockStart(to)) {
                    joinLiveEntries();
                }
                queue.forgetCachedBlocks();
            }
        }
    }

    /**
     * The last block also has entries that the dispatcher wrote during the repair, and its checksum must cover both.
     */
    private void joinLiveEntries() throws IOException {
        long written = queue.writer.written();
        int count = (int) (Math.min(written, files.blockEnd(to)) - to);
        EntryFile file = files.fileOf(to);
        int index = files.indexOf(to);
        long sum = file.write(index, file.readUnchecked(index, count), 0, count, rewriter.openSum(), false);
        if (written < files.blockEnd(to)) {
            queue.writer.correctOpenSum(sum);
        }
    }

    /** Flushes what {@link #finish} wrote, and adds the directories that must be flushed with it. */
    @Override
    public void flush(Set<Path> directories) throws IOException {
        files.flush(from, files.blockEnd(to - 1), true, directories);
    }

    /** Frees the write buffer, whether or not the repair finished. */
    public void release() {
        rewriter.discard();
    }
}
