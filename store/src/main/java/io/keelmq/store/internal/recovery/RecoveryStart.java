package io.keelmq.store.internal.recovery;

import io.keelmq.commitlog.internal.LogFiles;
import io.keelmq.commitlog.internal.disk.Disk;
import io.keelmq.commitlog.internal.disk.DiskFile;
import io.keelmq.commitlog.internal.disk.DiskOperations;
import io.keelmq.commitlog.internal.disk.EntryFile;
import io.keelmq.commitlog.internal.disk.Zeros;
import io.keelmq.store.internal.checkpoint.Checkpoint;
import io.keelmq.store.internal.checkpoint.CheckpointFile;
import io.keelmq.store.internal.config.FileSizes;
import io.keelmq.store.internal.rocketmq.ShutdownMarkers;
import io.keelmq.store.internal.support.StorePaths;
import java.io.IOException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Chooses the checkpoint that recovery replays from: the saved one if it belongs to this CommitLog, and otherwise an
 * empty one.
 *
 * @param clean whether it was saved at a clean stop, and nothing has been written since
 */
public record RecoveryStart(Checkpoint checkpoint, boolean clean) {
    private static final Logger LOG = LoggerFactory.getLogger(RecoveryStart.class);
    private static final int PROBE_BYTES = 4096;

    /** Reads the checkpoint, and changes no file. */
    public static RecoveryStart find(Disk disk, StorePaths paths, LogFiles files, FileSizes configured)
            throws IOException {
        Checkpoint saved = new CheckpointFile(disk, paths.checkpoint()).load().orElse(null);
        if (files.all().isEmpty()
                && !disk.exists(paths.keel())
                && !disk.list(paths.queues()).isEmpty()) {
            throw new IOException(("%s has queues of RocketMQ, but there is no log in %s; nothing was changed. "
                            + "Set storePathCommitLog to where it is. If DLedger keeps it, KeelMQ cannot read this store.")
                    .formatted(paths.root(), DiskOperations.parentOf(files.pathOf(0))));
        }
        warnIfKept("mappedFileSizeCommitLog", configured.logFileBytes(), files.fileBytes());
        if (saved != null && saved.dispatchPosition().matches(files)) {
            FileSizes sizes = saved.sizes();
            warnIfKept(
                    "mappedFileSizeConsumeQueue",
                    (long) configured.queueFileEntries() * EntryFile.ENTRY_BYTES,
                    (long) sizes.queueFileEntries() * EntryFile.ENTRY_BYTES);
            warnIfKept("maxHashSlotNum", configured.indexSlots(), sizes.indexSlots());
            warnIfKept("maxIndexNum", configured.indexEntries(), sizes.indexEntries());
            boolean stopped = saved.dispatchPosition().lastRecordPosition() >= 0
                    && !saved.dispatchPosition().insideRun()
                    && !new ShutdownMarkers(disk, paths).saysRunning();
            return new RecoveryStart(
                    saved,
                    stopped
                            && nothingFollows(
                                    disk, files, saved.dispatchPosition().position()));
        }
        if (saved != null) {
            LOG.warn(
                    "{} does not belong to this log, or the log has lost its end; rebuilding queues and index from the log",
                    paths.checkpoint());
        } else if (files.dataEnd() > files.firstPosition()) {
            LOG.warn(
                    "{} is missing or damaged, as it is when a store comes from RocketMQ; building queues and index from the log",
                    paths.checkpoint());
        }
        FileSizes sizes = new FileSizes(
                files.fileBytes(), configured.queueFileEntries(), configured.indexSlots(), configured.indexEntries());
        return new RecoveryStart(Checkpoint.empty(files.firstPosition(), sizes, saved != null), false);
    }

    private static boolean nothingFollows(Disk disk, LogFiles files, long position) throws IOException {
        long at = position - files.startOf(position);
        try (DiskFile file = disk.openToRead(files.pathOf(position))) {
            return !files.has(position + 2L * files.fileBytes())
                    && Zeros.isAllZero(file, at, Math.min(files.fileBytes(), at + PROBE_BYTES));
        }
    }

    private static void warnIfKept(String key, long configured, long kept) {
        if (configured != kept) {
            LOG.warn("{} is {}, but this store was created with {}; keeping that", key, configured, kept);
        }
    }
}
