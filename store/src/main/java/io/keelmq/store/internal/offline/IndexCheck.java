package io.keelmq.store.internal.offline;

import io.keelmq.commitlog.internal.disk.Time;
import io.keelmq.indexfile.internal.DamagedIndexException;
import io.keelmq.indexfile.internal.IndexFile;
import io.keelmq.indexfile.internal.IndexLayout;
import io.keelmq.indexfile.internal.IndexState;
import io.keelmq.indexfile.internal.IndexStorage;
import io.keelmq.indexfile.internal.KeyBatch;
import io.keelmq.indexfile.internal.KeyIndex;
import io.keelmq.message.internal.PropertyBuffer;
import io.keelmq.message.internal.PropertyName;
import io.keelmq.message.internal.RecordView;
import io.keelmq.store.internal.checkpoint.Checkpoint;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Compares the IndexFiles with the CommitLog, which has the same order: each key must have an entry, and each entry a
 * key.
 */
final class IndexCheck {
    private final StoreFiles files;
    private final ExpectedState expected;
    private final VerifyReport report;
    private final KeyBatch keys = new KeyBatch();
    private final Map<Path, IndexState> saved = new HashMap<>();
    private final Map<Path, IndexFile> withSums = new HashMap<>();
    private final List<Path> ahead = new ArrayList<>();
    private final Set<Long> fillers = new HashSet<>();
    private final boolean readable;
    private @Nullable IndexFileCheck current;
    private boolean fileIsMissing;
    private boolean finishedCurrent;

    IndexCheck(StoreFiles files, ExpectedState expected, VerifyReport report) throws IOException {
        this.files = files;
        this.expected = expected;
        this.report = report;
        Optional<String> problem = files.indexLayoutProblem();
        problem.ifPresent(what -> report.add(files.paths().index(), Problem.Remedy.OPERATOR, what));
        readable = problem.isEmpty();
        Checkpoint trustedCheckpoint = expected.trustedCheckpoint();
        if (trustedCheckpoint != null) {
            listBy(trustedCheckpoint);
        } else if (readable) {
            ahead.addAll(files.indexFiles());
        }
    }

    private void listBy(Checkpoint checkpoint) throws IOException {
        IndexStorage storage = new IndexStorage(
                files.disk(), files.paths().index(), files.paths().indexSums(), files.indexLayout());
        for (IndexFile file : new KeyIndex(storage, Time.SYSTEM, checkpoint.index()).files()) {
            saved.put(file.path(), file.state());
            withSums.put(file.path(), file);
            if (files.disk().exists(file.path())) {
                ahead.add(file.path());
            } else if (file.state().lastPosition() >= expected.expiredBelow()) {
                fileIsMissing = true;
                report.add(file.path(), Problem.Remedy.BROKER, "the file is missing");
            }
        }
        for (Path path : files.indexFiles()) {
            if (expected.isComplete() && !saved.containsKey(path)) {
                report.add(path, Problem.Remedy.BROKER, "the file does not belong to this store's index");
            }
        }
    }

    void apply(RecordView message) throws IOException {
        long position = message.position();
        if (!readable || position >= expected.completeUpTo() || position < expected.expiredBelow()) {
            return;
        }
        keys.clear();
        keys.add(message);
        int found = 0;
        for (IndexFileCheck file; (file = withEntries()) != null && !isAfter(file, position); ) {
            IndexReader.Entry entry = file.take();
            if (entry.position() != position) {
                checkWithoutRecord(file, entry);
            } else if (found < keys.size() && entry.keyHash() == keys.hash(found)) {
                found++;
            } else if (IntStream.range(0, keys.size()).noneMatch(key -> keys.hash(key) == entry.keyHash())) {
                // A duplicate is no fault: RocketMQ indexes its last record again at each start.
                file.hasNoRecord(entry);
            }
        }
        // RocketMQ does not index binary keys, and before 5.5 it did not index tags.
        PropertyBuffer properties = message.properties();
        int optional = (properties.has(PropertyName.TAGS) ? 1 : 0) + (properties.has(PropertyName.BINARY_KEY) ? 1 : 0);
        if (found < keys.size() - (expected.trustedCheckpoint() == null ? optional : 0)) {
            lacksKeyOf(position);
        }
    }

    /**
     * Notes a filler. It may replace a record with valid checksums but an impossible queue, which has index entries.
     */
    void filler(long position) {
        fillers.add(position);
    }

    /** Returns whether the file's next entry belongs to a later record. */
    private boolean isAfter(IndexFileCheck file, long position) throws IOException {
        long next = file.peek().position();
        return next > position && next < expected.logEnd() && !file.nextIsOutOfOrder();
    }

    private void checkWithoutRecord(IndexFileCheck file, IndexReader.Entry entry) {
        boolean expired = entry.position() >= 0 && entry.position() < expected.expiredBelow();
        if (!expired && !report.isDamaged(entry.position()) && !fillers.contains(entry.position())) {
            file.hasNoRecord(entry);
        }
    }

    private void lacksKeyOf(long position) {
        if (fileIsMissing) {
            return;
        }
        if (current != null) {
            current.lacksKeyOf(position);
        } else {
            fileIsMissing = true;
            report.add(
                    files.paths().index(),
                    expected.remedy(false),
                    "no file holds the keys of the records from position " + position);
        }
    }

    /** Returns the file that has the next entry, or null if there is none. */
    private @Nullable IndexFileCheck withEntries() throws IOException {
        while (current == null || !current.hasNext()) {
            if (current != null && !finishedCurrent) {
                finishedCurrent = true;
                current.finish();
            }
            if (ahead.isEmpty()) {
                return null;
            }
            current = open(ahead.remove(0));
            finishedCurrent = false;
        }
        return current;
    }

    private IndexFileCheck open(Path path) throws IOException {
        IndexLayout layout = files.indexLayout();
        long bytes = files.disk().size(path);
        boolean noticed = bytes < layout.fileBytes();
        if (bytes != layout.fileBytes()) {
            report.add(
                    path,
                    expected.remedy(noticed),
                    "the file has %d bytes, not %d".formatted(bytes, layout.fileBytes()));
        }
        IndexFile checksummed = withSums.get(path);
        try {
            if (checksummed != null) {
                checksummed.check();
            }
        } catch (DamagedIndexException e) {
            noticed = true;
            report.add(path, e.atByte(), Problem.Remedy.BROKER, "the block does not match its checksum");
        }
        IndexState state = saved.get(path);
        return new IndexFileCheck(
                new IndexReader(files.disk(), path, layout),
                layout,
                state,
                expected.isComplete() || (state != null && state.closed()),
                expected.remedy(noticed),
                report);
    }

    void finish() throws IOException {
        for (IndexFileCheck file; (file = withEntries()) != null; ) {
            checkWithoutRecord(file, file.take());
        }
    }
}
