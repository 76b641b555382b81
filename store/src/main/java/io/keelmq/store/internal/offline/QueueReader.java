package io.keelmq.store.internal.offline;

import io.keelmq.commitlog.internal.disk.Disk;
import io.keelmq.commitlog.internal.disk.DiskFile;
import io.keelmq.commitlog.internal.disk.EntryFile;
import io.keelmq.commitlog.internal.disk.OffsetFileName;
import io.keelmq.consumequeue.internal.QueueBlock;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;

/**
 * Reads the raw entries of a ConsumeQueue, whichever broker wrote them. Missing files read as zeros. It keeps no file
 * open.
 */
final class QueueReader {
    private static final QueueBlock NOTHING = new QueueBlock(0, new byte[0]);

    private final Disk disk;
    private final Path directory;
    private final int fileEntries;
    private final int bufferEntries;
    private QueueBlock block = NOTHING;

    QueueReader(Disk disk, Path directory, int fileEntries, int bufferEntries) {
        this.disk = disk;
        this.directory = directory;
        this.fileEntries = fileEntries;
        this.bufferEntries = bufferEntries;
    }

    /** The first offset of each file, in order. */
    List<Long> fileStarts() throws IOException {
        return OffsetFileName.list(disk, directory).stream()
                .map(firstByte -> firstByte / EntryFile.ENTRY_BYTES)
                .toList();
    }

    long fileStart(long offset) {
        return offset - offset % fileEntries;
    }

    long fileEnd(long offset) {
        return fileStart(offset) + fileEntries;
    }

    long fileBytes() {
        return (long) fileEntries * EntryFile.ENTRY_BYTES;
    }

    Path pathOf(long offset) {
        return directory.resolve(OffsetFileName.of(fileStart(offset) * EntryFile.ENTRY_BYTES));
    }

    long byteOf(long offset) {
        return offset % fileEntries * EntryFile.ENTRY_BYTES;
    }

    boolean hasFileFor(long offset) {
        return disk.exists(pathOf(offset));
    }

    /** A block that holds this offset. */
    QueueBlock at(long offset) throws IOException {
        if (offset < block.firstOffset() || offset >= block.endOffset()) {
            byte[] entries = new byte[(int) Math.min(bufferEntries, fileEnd(offset) - offset) * EntryFile.ENTRY_BYTES];
            try (DiskFile file = disk.openToRead(pathOf(offset))) {
                file.read(ByteBuffer.wrap(entries), byteOf(offset));
            } catch (NoSuchFileException missing) {
                // A missing file reads as zeros.
            }
            block = new QueueBlock(offset, entries);
        }
        return block;
    }
}
