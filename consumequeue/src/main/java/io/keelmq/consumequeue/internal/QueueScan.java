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

/** Reads what the files of one ConsumeQueue hold beyond a checkpoint, whichever broker wrote them. Not thread-safe. */
public final class QueueScan {
    private static final int CHUNK_ENTRIES = 200;

    private final String topic;
    private final int queueId;
    private @Nullable QueueEnd end;
    private long dataEnd;
    private boolean hasForeignFiles;

    public QueueScan(String topic, int queueId) {
        this.topic = topic;
        this.queueId = queueId;
    }

    /**
     * Reads the files.
     *
     * @param knownNext the offset at which to start looking
     * @param positionLimit an entry that points beyond this is garbage
     */
    public void run(QueueStorage storage, long knownNext, long positionLimit) throws IOException {
        Path directory = storage.directoryOf(topic, queueId);
        List<Long> firstBytes = OffsetFileName.list(storage.disk, directory);
        hasForeignFiles = firstBytes.stream().anyMatch(firstByte -> firstByte % storage.fileBytes() != 0);
        for (int i = firstBytes.size() - 1; i >= 0 && end == null; i--) {
            long first = firstBytes.get(i) / QueueBlock.ENTRY_BYTES;
            dataEnd = Math.max(dataEnd, first + 1);
            try (DiskFile file = storage.disk.openToRead(directory.resolve(OffsetFileName.of(firstBytes.get(i))))) {
                hasForeignFiles |= file.size() > storage.fileBytes();
                read(file, first, Math.max(first, knownNext), positionLimit);
            }
            if (first <= knownNext) {
                return;
            }
        }
    }

    private void read(DiskFile file, long first, long from, long positionLimit) throws IOException {
        byte[] chunk = new byte[CHUNK_ENTRIES * QueueBlock.ENTRY_BYTES];
        long lastOffset = -1;
        long lastPosition = 0;
        boolean anyData = true;
        for (long start = from; anyData; start += CHUNK_ENTRIES) {
            file.read(ByteBuffer.wrap(chunk), (start - first) * QueueBlock.ENTRY_BYTES);
            QueueBlock block = new QueueBlock(start, chunk);
            anyData = false;
            for (long offset = start; offset < block.endOffset(); offset++) {
                int recordBytes = block.recordBytes(offset);
                if (recordBytes != 0) {
                    anyData = true;
                    dataEnd = Math.max(dataEnd, offset + 1);
                    long position = block.position(offset);
                    if (recordBytes >= RecordLayout.MIN_BYTES && position >= 0 && position < positionLimit) {
                        lastOffset = offset;
                        lastPosition = position;
                    }
                }
            }
        }
        end = lastOffset < 0 ? null : new QueueEnd(lastOffset + 1, lastPosition);
    }

    public String topic() {
        return topic;
    }

    public int queueId() {
        return queueId;
    }

    /** Returns the end of the queue, or empty if the files have no plausible entry beyond the checkpoint. */
    public Optional<QueueEnd> end() {
        return Optional.ofNullable(end);
    }

    /** Returns whether a file or an entry, even garbage, lies at or after this offset. */
    public boolean hasDataFrom(long offset) {
        return dataEnd > offset;
    }

    /** Returns whether a file's name or length shows that it was written with another file size. */
    public boolean hasForeignFiles() {
        return hasForeignFiles;
    }
}
