package io.keelmq.store.internal.offline;

import io.keelmq.commitlog.internal.ControlRecord;
import io.keelmq.commitlog.internal.LogFile;
import io.keelmq.commitlog.internal.LogFiles;
import io.keelmq.commitlog.internal.disk.Disk;
import io.keelmq.commitlog.internal.disk.EntryFile;
import io.keelmq.commitlog.internal.disk.OffsetFileName;
import io.keelmq.consumequeue.internal.QueueStorage;
import io.keelmq.indexfile.internal.IndexLayout;
import io.keelmq.store.internal.checkpoint.Checkpoint;
import io.keelmq.store.internal.checkpoint.CheckpointFile;
import io.keelmq.store.internal.config.FileSizes;
import io.keelmq.store.internal.state.QueueKey;
import io.keelmq.store.internal.support.StorePaths;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Gives the offline commands the files of a stopped store, and detects their sizes.
 *
 * @param checkpoint null unless there is a valid one that belongs to this log
 */
record StoreFiles(
        Disk disk,
        StorePaths paths,
        LogFiles log,
        @Nullable Checkpoint checkpoint,
        FileSizes sizes,
        QueueStorage queueStorage)
        implements AutoCloseable {

    private static final int SAMPLED_QUEUES = 100;

    static StoreFiles open(Disk disk, StorePaths paths, Path logDirectory, SizeOverrides given) throws IOException {
        Checkpoint saved = new CheckpointFile(disk, paths.checkpoint()).load().orElse(null);
        FileSizes likely = saved == null ? given.over(FileSizes.DEFAULT) : saved.sizes();
        LogFiles log = LogFiles.open(disk, logDirectory, likely.logFileBytes());
        Integer givenLogBytes = given.logFileBytes();
        if (givenLogBytes != null && givenLogBytes != log.fileBytes()) {
            throw new IOException("the files in %s have %d bytes, not the %d of --log-file-size"
                    .formatted(logDirectory, log.fileBytes(), givenLogBytes));
        }
        boolean askQueueFiles = saved == null && given.queueFileEntries() == null;
        FileSizes sizes = new FileSizes(
                log.fileBytes(),
                askQueueFiles ? queueFileEntriesOnDisk(disk, paths) : likely.queueFileEntries(),
                likely.indexSlots(),
                likely.indexEntries());
        return new StoreFiles(
                disk,
                paths,
                log,
                saved != null && saved.dispatchPosition().matches(log) ? saved : null,
                sizes,
                new QueueStorage(disk, paths.queues(), paths.queueSums(), sizes.queueFileEntries()));
    }

    /** Any file may have been truncated, so the longest one decides. */
    private static int queueFileEntriesOnDisk(Disk disk, StorePaths paths) throws IOException {
        QueueStorage storage = new QueueStorage(disk, paths.queues(), paths.queueSums(), 1);
        long longest = 0;
        for (QueueKey queue : queuesIn(storage).stream().limit(SAMPLED_QUEUES).toList()) {
            Path directory = storage.directoryOf(queue.topic(), queue.queueId());
            for (long start : OffsetFileName.list(disk, directory)) {
                long bytes = disk.size(directory.resolve(OffsetFileName.of(start)));
                if (bytes > longest && bytes % EntryFile.ENTRY_BYTES == 0 && start % bytes == 0) {
                    longest = bytes;
                }
            }
        }
        return longest == 0 || longest > Integer.MAX_VALUE
                ? FileSizes.DEFAULT.queueFileEntries()
                : (int) (longest / EntryFile.ENTRY_BYTES);
    }

    private static List<QueueKey> queuesIn(QueueStorage storage) throws IOException {
        List<QueueKey> queues = new ArrayList<>();
        storage.queuesOnDisk()
                .forEach((topic, ids) -> ids.stream().sorted().forEach(id -> queues.add(new QueueKey(topic, id))));
        return queues;
    }

    /** The queues that have a folder. */
    List<QueueKey> queues() throws IOException {
        return queuesIn(queueStorage);
    }

    QueueReader readerOf(QueueKey queue, int bufferEntries) {
        return new QueueReader(
                disk,
                queueStorage.directoryOf(queue.topic(), queue.queueId()),
                sizes.queueFileEntries(),
                bufferEntries);
    }

    /** Returns the files, oldest first. */
    List<Path> indexFiles() throws IOException {
        return disk.list(paths.index()).stream()
                .filter(name -> name.matches("[0-9]{17}"))
                .map(paths.index()::resolve)
                .toList();
    }

    IndexLayout indexLayout() {
        return new IndexLayout(sizes.indexSlots(), sizes.indexEntries());
    }

    /**
     * An IndexFile does not store its layout. Returns empty if the checkpoint has it, or the assumed layout fits a
     * file's length.
     */
    Optional<String> indexLayoutProblem() throws IOException {
        List<Path> files = indexFiles();
        for (Path file : files) {
            if (disk.size(file) == indexLayout().fileBytes()) {
                return Optional.empty();
            }
        }
        return files.isEmpty() || checkpoint != null
                ? Optional.empty()
                : Optional.of(("the index files do not have the %d bytes of %d slots and %d entries. "
                                + "Give the broker's maxHashSlotNum as --index-slots and its maxIndexNum as --index-entries")
                        .formatted(indexLayout().fileBytes(), sizes.indexSlots(), sizes.indexEntries()));
    }

    /** Throws if the given sizes differ from the store's, which only a rebuild can change. */
    void requireSizes(SizeOverrides given) throws IOException {
        if (!given.over(sizes).equals(sizes)) {
            throw new IOException(("this store has queue files of %d bytes and index files of %d slots and %d entries. "
                            + "Leave out the sizes; only rebuild changes them.")
                    .formatted(
                            (long) sizes.queueFileEntries() * EntryFile.ENTRY_BYTES,
                            sizes.indexSlots(),
                            sizes.indexEntries()));
        }
    }

    /** Checks the first record of each file. A scan checks the other records as it reads them. */
    void requireKnownFormat() throws IOException {
        for (LogFile file : log.all()) {
            ControlRecord.requireKnownFormat(log, file.start());
        }
    }

    @Override
    public void close() {
        log.close();
    }
}
