package io.keelmq.store.internal.recovery;

import io.keelmq.commitlog.internal.ControlRecord;
import io.keelmq.commitlog.internal.LogFiles;
import io.keelmq.commitlog.internal.LogReader;
import io.keelmq.commitlog.internal.disk.DiskFile;
import io.keelmq.commitlog.internal.disk.DiskOperations;
import io.keelmq.consumequeue.internal.ConsumeQueue;
import io.keelmq.indexfile.internal.IndexFile;
import io.keelmq.store.internal.StoreParts;
import io.keelmq.store.internal.checkpoint.Checkpoint;
import io.keelmq.store.internal.checkpoint.RecoveryFindings;
import io.keelmq.store.internal.support.ProgressListener;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Cuts the views back to the checkpoint, and dispatches the log from there. */
final class LogReplay {
    private static final Logger LOG = LoggerFactory.getLogger(LogReplay.class);
    private static final int REWRITE_BYTES = 256 << 10;

    private final StoreParts parts;
    private final ProgressListener progress;

    LogReplay(StoreParts parts, ProgressListener progress) {
        this.parts = parts;
        this.progress = progress;
    }

    /** Returns the index files that have to be written anew. */
    List<IndexFile> run(RecoveryStart start) throws IOException {
        parts.files.restoreLengths();
        long from = start.checkpoint().dispatchPosition().position();
        return run(start, start.clean() ? from : Math.max(from, parts.files.dataEnd()));
    }

    /** For a log whose end is known. */
    List<IndexFile> run(RecoveryStart start, long dataEnd) throws IOException {
        long from = start.checkpoint().dispatchPosition().position();
        if (!start.clean()) {
            requireKnownFormatOfLastFile(dataEnd);
            makeDurable(from, dataEnd);
            truncateQueues(start.checkpoint(), dataEnd);
        }
        parts.index.deleteBelow(start.checkpoint().logStart()); // it lists the files that were deleted right after it
        List<IndexFile> damaged = parts.index.truncate();
        parts.log.resumeAt(dataEnd);
        progress.report("Replaying the log", 0, dataEnd - from);
        while (parts.dispatcher.dispatchOnce()) {
            progress.report("Replaying the log", parts.dispatcher.dispatched() - from, dataEnd - from);
            if (parts.checkpointer.isDueInReplay()
                    && !(parts.isReplica && !parts.damage.ranges().isEmpty())) {
                parts.checkpointer.saveInReplay(parts.recoveredOffsets.findings());
            }
        }
        if (dataEnd > from) {
            LOG.info("Replayed {} KiB of the log", (dataEnd - from) >> 10);
        }
        return damaged;
    }

    /** Refuses a newer store before its views are touched, as far as one record can tell; the replay checks the rest. */
    private void requireKnownFormatOfLastFile(long dataEnd) throws IOException {
        long fileStart = parts.files.startOf(Math.max(0, dataEnd - 1));
        try (LogReader reader = new LogReader(parts.files, parts.writerRanges)) {
            if (reader.read(fileStart, dataEnd) && ControlRecord.kindOf(reader.record()) == ControlRecord.FILE_START) {
                ControlRecord.requireKnownFormat(
                        ByteBuffer.wrap(reader.record().body()).getInt(), parts.files.pathOf(fileStart));
            }
        }
    }

    /** What a killed process left in the page cache must be on disk before any consumer sees it. */
    private void makeDurable(long from, long to) throws IOException {
        if (parts.disk.exists(parts.paths.flushFailed())) {
            LOG.warn(
                    "A force failed in the last run, so the kernel may take pages for written that are not; writing the log's tail again");
            rewrite(from, to);
        }
        parts.files.flushFrom(from);
        DiskOperations.flushIfPresent(parts.disk, parts.paths.keel()); // the checkpoint's name, too
        parts.disk.delete(parts.paths.flushFailed());
    }

    private void rewrite(long from, long to) throws IOException {
        LogFiles files = parts.files;
        ByteBuffer chunk = ByteBuffer.allocate(Math.min(REWRITE_BYTES, files.fileBytes()));
        for (long start = from; start < to; start = files.endOf(start)) {
            long end = Math.min(to, files.endOf(start));
            try (DiskFile file = files.openToWrite(start)) {
                for (long at = start; at < end; at += chunk.capacity()) {
                    file.read(chunk.clear().limit((int) Math.min(chunk.capacity(), end - at)), at - files.startOf(at));
                    file.write(chunk.flip(), at - files.startOf(at));
                }
            }
        }
    }

    private void truncateQueues(Checkpoint checkpoint, long dataEnd) throws IOException {
        // The log may have lost whole files at its end; noise is still far more likely to point beyond this.
        parts.recoveredOffsets.scanQueueFiles(parts.queueStorage, parts.queues, dataEnd + (1L << 44));
        RecoveryFindings findings = parts.recoveredOffsets.findings();
        if (!findings.equals(checkpoint.findings())
                || (checkpoint.dispatchPosition().lastRecordPosition() < 0
                        && parts.disk.exists(parts.paths.checkpoint()))) {
            parts.checkpointFile.save(checkpoint.with(findings));
        }
        Map<String, Set<Integer>> kept = new HashMap<>();
        for (ConsumeQueue queue : parts.queues.all()) {
            kept.computeIfAbsent(queue.topic(), topic -> new HashSet<>()).add(queue.queueId());
            queue.truncate();
        }
        parts.queueStorage.deleteAllBut(kept);
    }
}
