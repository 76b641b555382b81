package io.keelmq.store.internal.offline;

import static java.util.Objects.requireNonNull;

import io.keelmq.commitlog.internal.ControlRecord;
import io.keelmq.commitlog.internal.DamageFiller;
import io.keelmq.commitlog.internal.DamagedRange;
import io.keelmq.commitlog.internal.LogFiles;
import io.keelmq.commitlog.internal.LogScanner;
import io.keelmq.commitlog.internal.WriterRanges;
import io.keelmq.commitlog.internal.disk.Time;
import io.keelmq.message.internal.Host;
import io.keelmq.message.internal.RecordChecksum;
import io.keelmq.message.internal.RecordView;
import io.keelmq.store.internal.MessageStore;
import io.keelmq.store.internal.checkpoint.Checkpoint;
import io.keelmq.store.internal.checkpoint.CheckpointFile;
import io.keelmq.store.internal.config.FileSizes;
import io.keelmq.store.internal.config.FlushMode;
import io.keelmq.store.internal.metadata.MetadataStore;
import io.keelmq.store.internal.state.BrokerState;
import io.keelmq.store.internal.state.GroupConfig;
import io.keelmq.store.internal.state.TopicConfig;
import io.keelmq.store.internal.support.ProgressListener;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Rebuilds the derived files of a stopped store and repairs its CommitLog, using the broker's own recovery. Each step
 * leaves a store that a broker can start on, and an interrupted command can be run again.
 */
public final class OfflineRepair {
    private final OfflineStore store;
    private final ProgressListener progress;
    private final CheckpointFile checkpointFile;

    public OfflineRepair(OfflineStore store, ProgressListener progress) {
        this.store = store;
        this.progress = progress;
        this.checkpointFile = new CheckpointFile(store.disk, store.paths.checkpoint());
    }

    /** Rebuilds all ConsumeQueues, IndexFiles, checkpoints and config files from the log, and stops cleanly. */
    public void rebuild() throws IOException {
        MessageStore.refuseReplica(store.disk, store.paths);
        FileSizes present;
        boolean hasCheckpoint;
        try (StoreFiles files = store.files()) {
            Optional<String> problem = files.indexLayoutProblem();
            if (problem.isPresent() && !store.given.describeIndex()) {
                throw new IOException(problem.get());
            }
            present = files.sizes();
            hasCheckpoint = files.checkpoint() != null;
        }
        store.lockToWrite();
        FileSizes wanted = store.given.over(present);
        if (hasCheckpoint) {
            open(present).close(); // appends to the log what only the checkpoint, the queue files or config/ know
            replayAll(wanted);
        } else {
            openForFullReplay(wanted).close();
        }
    }

    private void replayAll(FileSizes sizes) throws IOException {
        BrokerState recovered;
        try (StoreFiles files = store.files()) {
            recovered = new BrokerState(
                    FlushMode.ASYNC_FLUSH, requireNonNull(files.checkpoint()).state(), 0);
            checkpointFile.save(Checkpoint.empty(files.log().firstPosition(), sizes, false));
        }
        try (MessageStore rebuilt = openForFullReplay(sizes)) {
            // The record of a deletion may be among the damaged ones.
            MetadataStore metadata = rebuilt.metadata();
            for (TopicConfig topic : metadata.topics()) {
                if (recovered.topic(topic.name()) == null) {
                    metadata.deleteTopic(topic.name());
                }
            }
            for (GroupConfig group : metadata.groups()) {
                if (recovered.group(group.name()) == null) {
                    metadata.deleteGroup(group.name(), false);
                }
            }
        }
    }

    /**
     * The replay writes every queue, so an unfinished repair no longer matters. Its marker would prevent a clean stop.
     */
    private MessageStore openForFullReplay(FileSizes sizes) throws IOException {
        store.disk.delete(store.paths.repairing());
        return open(sizes);
    }

    private MessageStore open(FileSizes sizes) throws IOException {
        return store.recover(sizes, Host.NONE, Time.SYSTEM, progress);
    }

    /**
     * Rebuilds the derived files, and then fills the reported damage. The order matters, because the rebuild reads the
     * queue offsets of damaged records to reserve them.
     *
     * @return the backup files of the damaged bytes
     */
    public List<Path> repair(VerifyReport report) throws IOException {
        Set<String> savedBefore = Set.copyOf(store.disk.list(store.paths.damaged()));
        Map<Path, FileTime> ages = agesOf(report.damage());
        rebuild();
        try (StoreFiles files = store.files()) {
            DamageFiller filler = new DamageFiller(store.disk, files.log(), store.paths.damaged());
            for (DamagedRange range : report.damage()) {
                if (filler.canFill(range) && !isRepaired(files.log(), range)) {
                    var unused = filler.fill(range, Time.SYSTEM.epochMillis());
                }
            }
        }
        for (Map.Entry<Path, FileTime> age : ages.entrySet()) {
            Files.setLastModifiedTime(age.getKey(), age.getValue());
        }
        return store.disk.list(store.paths.damaged()).stream()
                .filter(name -> !savedBefore.contains(name))
                .map(store.paths.damaged()::resolve)
                .toList();
    }

    /**
     * Retention uses a file's modification time, so an old file with a new time would keep all later files from
     * expiring.
     */
    private Map<Path, FileTime> agesOf(List<DamagedRange> ranges) throws IOException {
        Map<Path, FileTime> ages = new HashMap<>();
        try (StoreFiles files = store.files()) {
            LogFiles log = files.log();
            long lastStart = log.startOf(Math.max(0, log.dataEnd() - 1));
            for (DamagedRange range : ranges) {
                FileTime age =
                        Files.getLastModifiedTime(log.pathOf(log.has(range.from()) ? range.from() : range.from() - 1));
                for (long at = range.from(); at < Math.min(range.to(), lastStart); at = log.endOf(at)) {
                    ages.put(log.pathOf(at), age);
                }
            }
        }
        return ages;
    }

    /** Recovery fills a torn tail itself, and new records overwrite garbage after the end of the log. */
    private static boolean isRepaired(LogFiles log, DamagedRange range) throws IOException {
        boolean[] damaged = {false};
        try (LogScanner scanner = LogScanner.rescan(
                log, new WriterRanges(WriterRanges.unknown()), range.from(), (from, to) -> damaged[0] = true)) {
            RecordView record = scanner.next(log.endOf(range.from()));
            return !damaged[0]
                    && (record == null
                            || (ControlRecord.kindOf(record) != null && new RecordChecksum().wholeMatches(record)));
        }
    }
}
