package io.keelmq.consumequeue.internal;

import io.keelmq.commitlog.internal.disk.DiskOperations;
import io.keelmq.commitlog.internal.disk.EntryFile;
import io.keelmq.commitlog.internal.disk.OffsetFileName;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Maps the queue offsets of one ConsumeQueue to its files and checksum blocks. It holds no mutable state. */
final class QueueFiles {
    private final QueueStorage storage;
    private final String topic;
    private final int queueId;
    final long seed;

    QueueFiles(QueueStorage storage, String topic, int queueId, long startPosition) {
        this.storage = storage;
        this.topic = topic;
        this.queueId = queueId;
        this.seed = EntryFile.mix(EntryFile.mix(topic.hashCode(), queueId + 1L), startPosition);
    }

    /** Returns the entry number of an offset within its file. */
    int indexOf(long offset) {
        return (int) (offset % storage.fileEntries);
    }

    long fileStart(long offset) {
        return offset - indexOf(offset);
    }

    long fileEnd(long offset) {
        return fileStart(offset) + storage.fileEntries;
    }

    long blockStart(long offset) {
        return fileStart(offset) + EntryFile.blockStart(indexOf(offset));
    }

    long blockEnd(long offset) {
        return Math.min(fileEnd(offset), blockStart(offset) + EntryFile.BLOCK_ENTRIES);
    }

    private String nameOf(long offset) {
        return OffsetFileName.of(fileStart(offset) * QueueBlock.ENTRY_BYTES);
    }

    EntryFile fileOf(long offset) {
        String name = nameOf(offset);
        return new EntryFile(
                storage.disk,
                directory().resolve(name),
                sumsDirectory().resolve(name),
                storage.fileBytes(),
                0,
                storage.fileEntries,
                fileSeed(offset));
    }

    private long fileSeed(long offset) {
        return EntryFile.mix(seed, fileStart(offset));
    }

    /** Returns the checksum of entries in one block. The first has this offset, and starts at byte {@code from}. */
    long sum(long offset, byte[] entries, int from, int count) {
        return EntryFile.sum(fileSeed(offset), indexOf(offset), entries, from, count);
    }

    /** Must be called before entries are written. */
    void prepareFolder() throws IOException {
        storage.folders.writeNameFile(topic);
    }

    private Path directory() {
        return storage.directoryOf(topic, queueId);
    }

    private Path sumsDirectory() {
        return storage.sumsDirectoryOf(topic, queueId);
    }

    /** Reads the written part of the block that holds this offset. Returns null if it is missing or damaged. */
    @Nullable
    QueueBlock readBlock(long offset, long written, long openSum) throws IOException {
        long start = blockStart(offset);
        int end = (int) (Math.min(written, fileEnd(offset)) - fileStart(offset));
        byte[] entries = fileOf(offset).readBlock(indexOf(start), end, openSum);
        return entries == null ? null : new QueueBlock(start, entries);
    }

    /** Whether each file for the offsets [from, to) exists with its full length. */
    boolean arePresent(long from, long to) throws IOException {
        for (long offset = from; offset < to; offset = fileEnd(offset)) {
            if (storage.disk.size(directory().resolve(nameOf(offset))) < storage.fileBytes()) {
                return false;
            }
        }
        return true;
    }

    void restoreLengths(long from, long to) throws IOException {
        for (long offset = from; offset < to; offset = fileEnd(offset)) {
            EntryFile file = fileOf(offset);
            DiskOperations.openSized(storage.disk, file.path(), file.fileBytes())
                    .close();
        }
    }

    /** Flushes the entries [from, to), and adds the directories in which writing them may have created files. */
    void flush(long from, long to, boolean mayBeNew, Set<Path> directories) throws IOException {
        for (long offset = from; offset < to; offset = fileEnd(offset)) {
            int first = indexOf(offset);
            EntryFile file = fileOf(offset);
            int end = (int) (Math.min(to, fileEnd(offset)) - fileStart(offset));
            file.flush(first, end);
            if (mayBeNew || first == 0) {
                storage.folders.nameFileOf(topic).ifPresent(directories::add);
                addWithParents(directory(), directories);
            }
            if ((mayBeNew || first < EntryFile.BLOCK_ENTRIES) && end >= file.blockEnd(first)) {
                addWithParents(sumsDirectory(), directories);
            }
        }
    }

    private static void addWithParents(Path queueDirectory, Set<Path> directories) {
        Path topicDirectory = DiskOperations.parentOf(queueDirectory);
        Path root = DiskOperations.parentOf(topicDirectory);
        directories.addAll(List.of(queueDirectory, topicDirectory, root, DiskOperations.parentOf(root)));
    }

    /** Deletes the files that hold none of the offsets [from, to). */
    void deleteOutside(long from, long to) throws IOException {
        for (Path directory : List.of(directory(), sumsDirectory())) {
            for (long firstByte : OffsetFileName.list(storage.disk, directory)) {
                long first = firstByte / QueueBlock.ENTRY_BYTES;
                if (first >= to || first + storage.fileEntries <= from || indexOf(first) != 0) {
                    storage.disk.delete(directory.resolve(OffsetFileName.of(firstByte)));
                }
            }
        }
    }
}
