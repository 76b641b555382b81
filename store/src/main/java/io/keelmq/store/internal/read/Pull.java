package io.keelmq.store.internal.read;

import io.keelmq.commitlog.internal.LogReader;
import io.keelmq.commitlog.internal.disk.EntryFile;
import io.keelmq.consumequeue.internal.ConsumeQueue;
import io.keelmq.consumequeue.internal.QueueBlock;
import io.keelmq.message.internal.RecordView;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/** One attempt at a pull whose offset lies within its queue. */
final class Pull {
    /** Bounds the work of one answer when a filter matches nothing. */
    private static final int MAX_ENTRIES_EXAMINED = 16_384;

    private final LogAccess log;
    private final ConsumeQueue queue;
    private final PullQuery query;
    private final long cachedLogBytes;
    private final LogReader reader;
    private final List<ByteBuffer> slices = new ArrayList<>();
    private long sliceEndPosition = -1;
    private long offset;
    private int messages;
    private long bytes;

    /** With {@code cachedLogBytes} at {@link Long#MAX_VALUE} it may wait for the disk; otherwise it reads no further back. */
    Pull(LogAccess log, ConsumeQueue queue, PullQuery query, long cachedLogBytes) {
        this.log = log;
        this.queue = queue;
        this.query = query;
        this.cachedLogBytes = cachedLogBytes;
        this.reader = log.newReader();
        this.offset = query.queueOffset();
    }

    /** Null if it could not get anywhere without waiting for the disk. */
    @Nullable
    PullResult run(long minOffset, long maxOffset) throws IOException {
        try (reader) {
            long end = Math.min(maxOffset, offset + MAX_ENTRIES_EXAMINED);
            int wanted = query.tagHashFilter() == null ? Math.max(1, query.maxMessages()) : EntryFile.BLOCK_ENTRIES;
            boolean more = true;
            while (more && offset < end) {
                QueueBlock block =
                        cachedLogBytes == Long.MAX_VALUE ? queue.read(offset, wanted) : queue.peek(offset, wanted);
                more = block != null && takeFrom(block, Math.min(end, block.endOffset()));
            }
            if (offset == query.queueOffset()) {
                return null;
            }
            return messages == 0
                    ? new PullResult(PullResult.Status.NO_MATCH, offset, minOffset, maxOffset)
                    : new PullResult(
                            PullResult.Status.FOUND, offset, minOffset, maxOffset, slices, messages, reader.detach());
        }
    }

    /** Returns whether to go on with the next block. */
    private boolean takeFrom(QueueBlock block, long end) throws IOException {
        LongPredicate filter = query.tagHashFilter();
        while (offset < end) {
            if (!block.isLost(offset) && (filter == null || filter.test(block.tagHash(offset)))) {
                long position = block.position(offset);
                if ((messages > 0 && bytes + block.recordBytes(offset) > query.maxBytes())
                        || log.age(position) > cachedLogBytes) {
                    return false;
                }
                if (log.read(reader, queue, offset, position)) {
                    take(reader.record(), position);
                }
            }
            offset++;
            if (messages > 0 && messages >= query.maxMessages()) {
                return false;
            }
        }
        return true;
    }

    private void take(RecordView record, long position) {
        int before = position == sliceEndPosition && record.start() > 0
                ? slices.remove(slices.size() - 1).capacity()
                : 0;
        slices.add(record.buffer().slice(record.start() - before, before + record.size()));
        sliceEndPosition = position + record.size();
        messages++;
        bytes += record.size();
    }
}
