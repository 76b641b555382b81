package io.keelmq.consumequeue.internal;

import io.keelmq.commitlog.internal.disk.DiskFile;
import io.keelmq.commitlog.internal.disk.OffsetFileName;
import io.keelmq.message.internal.RecordLayout;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Holds the end of a queue as its ConsumeQueue files show it, whichever broker wrote them. Recovery needs it for queues
 * whose messages all expired under RocketMQ, and for offsets whose records are lost.
 *
 * @param position the CommitLog offset in the last entry; 0 if only filler entries are left
 */
public record QueueEnd(long next, long position) {
    private static final int CHUNK_ENTRIES = 200;

    /**
     * Reads the end from the files. Returns empty if they have no entry from {@code knownNext} on.
     *
     * @param knownNext the offset at which to start looking
     * @param positionLimit an entry that points beyond this is garbage, and is ignored
     */
    public static Optional<QueueEnd> find(
            QueueStorage storage, String topic, int queueId, long knownNext, long positionLimit) throws IOException {
        Path directory = storage.directoryOf(topic, queueId);
        List<Long> firstBytes = OffsetFileName.list(storage.disk, directory);
        for (int i = firstBytes.size() - 1; i >= 0; i--) {
            long first = firstBytes.get(i) / QueueBlock.ENTRY_BYTES;
            try (DiskFile file = storage.disk.openToRead(directory.resolve(OffsetFileName.of(firstBytes.get(i))))) {
                QueueEnd end = lastIn(file, first, Math.max(first, knownNext), positionLimit);
                if (end != null || first <= knownNext) {
                    return Optional.ofNullable(end);
                }
            }
        }
        return Optional.empty();
    }

    private static @Nullable QueueEnd lastIn(DiskFile file, long first, long from, long positionLimit)
            throws IOException {
        QueueEnd last = null;
        byte[] chunk = new byte[CHUNK_ENTRIES * QueueBlock.ENTRY_BYTES];
        boolean anyData = true;
        for (long start = from; anyData; start += CHUNK_ENTRIES) {
            file.read(ByteBuffer.wrap(chunk), (start - first) * QueueBlock.ENTRY_BYTES);
            QueueBlock block = new QueueBlock(start, chunk);
            anyData = false;
            for (long offset = start; offset < block.endOffset(); offset++) {
                long position = block.position(offset);
                anyData |= block.recordBytes(offset) != 0;
                if (block.recordBytes(offset) >= RecordLayout.MIN_BYTES && position >= 0 && position < positionLimit) {
                    last = new QueueEnd(offset + 1, position);
                }
            }
        }
        return last;
    }
}
