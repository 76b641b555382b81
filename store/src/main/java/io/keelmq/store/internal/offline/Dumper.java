package io.keelmq.store.internal.offline;

import io.keelmq.commitlog.internal.DamagedRange;
import io.keelmq.commitlog.internal.LogFiles;
import io.keelmq.commitlog.internal.LogScanner;
import io.keelmq.commitlog.internal.WriterRanges;
import io.keelmq.commitlog.internal.disk.EntryFile;
import io.keelmq.consumequeue.internal.QueueBlock;
import io.keelmq.indexfile.internal.IndexState;
import io.keelmq.message.internal.RecordView;
import io.keelmq.store.internal.state.QueueKey;
import io.keelmq.store.internal.support.ProgressListener;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Iterates over the CommitLog, ConsumeQueues and IndexFiles of a stopped store, for the {@code dump} command. It
 * changes nothing.
 */
public final class Dumper {
    /** Receives records and damaged ranges, and returns whether it wants more. */
    public interface LogVisitor {
        /** {@code byRocketMq} says whether RocketMQ wrote the record. */
        boolean record(RecordView record, boolean byRocketMq);

        boolean damage(DamagedRange range, Path file, long atByte);
    }

    /** Receives ConsumeQueue entries, and returns whether it wants more. */
    public interface QueueVisitor {
        boolean entry(QueueKey queue, long offset, QueueBlock block);
    }

    public interface IndexVisitor {
        void header(Path file, IndexReader.Header header);

        /** Returns whether it wants more. {@code timeMillis} is up to a second early. */
        boolean entry(Path file, IndexReader.Entry entry, long timeMillis);
    }

    private static final int BUFFER_ENTRIES = 4096;

    private final OfflineStore store;

    public Dumper(OfflineStore store) {
        this.store = store;
    }

    /** Visits the records that start in [from, to), and the damage that overlaps that range. */
    public void log(long from, long to, LogVisitor visitor, ProgressListener progress) throws IOException {
        try (StoreFiles files = open()) {
            LogFiles log = files.log();
            // Only the start of a file is certain to be the start of a record, and shows which broker wrote what
            // follows.
            long start = Math.max(log.firstPosition(), log.startOf(from));
            long end = log.dataEnd();
            WriterRanges writerRanges = new WriterRanges(WriterRanges.unknown());
            boolean[] wanted = {true};
            LogScanner.DamageListener listener = (damageFrom, damageTo) -> {
                if (wanted[0] && damageTo > from && damageFrom < to) {
                    wanted[0] = visitor.damage(
                            new DamagedRange(damageFrom, damageTo),
                            log.pathOf(damageFrom),
                            damageFrom % log.fileBytes());
                }
            };
            try (LogScanner scanner = LogScanner.firstPass(log, writerRanges, start, listener)) {
                RecordView record;
                while (wanted[0] && (record = scanner.next(end)) != null && wanted[0] && record.position() < to) {
                    progress.report("Reading the log", record.position() - start, Math.min(to, end) - start);
                    wanted[0] = record.position() < from
                            || visitor.record(record, writerRanges.isWrittenByRocketMq(record.position()));
                }
            }
        }
    }

    /** Visits the entries [from, to) of each selected queue. Returns whether any queue was selected. */
    public boolean queues(Predicate<QueueKey> picked, long from, long to, QueueVisitor visitor) throws IOException {
        try (StoreFiles files = open()) {
            List<QueueKey> queues = files.queues().stream().filter(picked).toList();
            for (QueueKey queue : queues) {
                if (!walk(queue, files.readerOf(queue, BUFFER_ENTRIES), from, to, visitor)) {
                    break;
                }
            }
            return !queues.isEmpty();
        }
    }

    /** Continues after a hole, up to the last data in each file. */
    private boolean walk(QueueKey queue, QueueReader entries, long from, long to, QueueVisitor visitor)
            throws IOException {
        for (long start : entries.fileStarts()) {
            if (start != entries.fileStart(start) || start >= to || entries.fileEnd(start) <= from) {
                continue;
            }
            long filled =
                    (store.disk.dataEnd(entries.pathOf(start)) + EntryFile.ENTRY_BYTES - 1) / EntryFile.ENTRY_BYTES;
            long end = Math.min(to, Math.min(start + filled, entries.fileEnd(start)));
            for (long offset = Math.max(from, start); offset < end; offset++) {
                if (!visitor.entry(queue, offset, entries.at(offset))) {
                    return false;
                }
            }
        }
        return true;
    }

    /** Visits each IndexFile's header, and its entries that point into [from, to). */
    public void index(long from, long to, IndexVisitor visitor) throws IOException {
        try (StoreFiles files = open()) {
            Optional<String> problem = files.indexLayoutProblem();
            if (problem.isPresent()) {
                throw new IOException(problem.get());
            }
            for (Path path : files.indexFiles()) {
                IndexReader file = new IndexReader(store.disk, path, files.indexLayout());
                visitor.header(path, file.header());
                // After a crash, the open file has more entries than its header says.
                Optional<IndexState> saved =
                        savedStateOf(files, path).filter(state -> state.nextEntry() > file.nextEntry());
                int end = saved.map(IndexState::nextEntry).orElse(file.nextEntry());
                long firstMillis = saved.map(IndexState::firstTimeMillis)
                        .orElse(file.header().firstTimeMillis());
                for (int number = 1; number < end; number++) {
                    IndexReader.Entry entry = file.entry(number);
                    if (entry.position() >= from
                            && entry.position() < to
                            && !visitor.entry(path, entry, firstMillis + entry.seconds() * 1000L)) {
                        return;
                    }
                }
            }
        }
    }

    private static Optional<IndexState> savedStateOf(StoreFiles files, Path path) {
        return Stream.ofNullable(files.checkpoint())
                .flatMap(checkpoint -> checkpoint.index().stream())
                .filter(state -> path.endsWith(state.name()))
                .findFirst();
    }

    private StoreFiles open() throws IOException {
        StoreFiles files = store.files();
        try {
            files.requireSizes(store.given);
            return files;
        } catch (IOException e) {
            files.close();
            throw e;
        }
    }
}
