package io.keelmq.store.internal.recovery;

import io.keelmq.commitlog.internal.ControlRecord;
import io.keelmq.commitlog.internal.LogFiles;
import io.keelmq.commitlog.internal.LogWriter;
import io.keelmq.consumequeue.internal.QueueScan;
import io.keelmq.indexfile.internal.IndexFile;
import io.keelmq.indexfile.internal.KeyIndex;
import io.keelmq.store.internal.checkpoint.Checkpointer;
import io.keelmq.store.internal.dispatch.Dispatcher;
import io.keelmq.store.internal.support.ProgressListener;
import java.io.IOException;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Dispatches the CommitLog from the checkpoint to its end, and makes the derived indexes end there too. */
public final class LogReplay {
    private static final Logger LOG = LoggerFactory.getLogger(LogReplay.class);
    private final LogFiles files;
    private final LogWriter log;
    private final KeyIndex index;
    private final Dispatcher dispatcher;
    private final Checkpointer checkpointer;
    private final TailFlusher tailFlusher;
    private final QueueTruncator queueTruncator;
    private final RecoveredOffsets recoveredOffsets;
    private final BooleanSupplier mayCheckpoint;
    private final ProgressListener progress;

    public LogReplay(
            LogFiles files,
            LogWriter log,
            KeyIndex index,
            Dispatcher dispatcher,
            Checkpointer checkpointer,
            TailFlusher tailFlusher,
            QueueTruncator queueTruncator,
            RecoveredOffsets recoveredOffsets,
            BooleanSupplier mayCheckpoint,
            ProgressListener progress) {
        this.files = files;
        this.log = log;
        this.index = index;
        this.dispatcher = dispatcher;
        this.checkpointer = checkpointer;
        this.tailFlusher = tailFlusher;
        this.queueTruncator = queueTruncator;
        this.recoveredOffsets = recoveredOffsets;
        this.mayCheckpoint = mayCheckpoint;
        this.progress = progress;
    }

    /** Replays the log, and returns the IndexFiles that must be rebuilt. */
    List<IndexFile> run(RecoveryStart start) throws IOException {
        files.restoreLengths();
        long from = start.checkpoint().dispatchPosition().position();
        return run(start, start.clean() ? from : Math.max(from, files.dataEnd()));
    }

    /** Replays a log whose end is known. */
    List<IndexFile> run(RecoveryStart start, long dataEnd) throws IOException {
        long from = start.checkpoint().dispatchPosition().position();
        List<QueueScan> scans = List.of();
        if (!start.clean()) {
            // Refuse a newer store before changing any file. The replay checks the remaining records.
            ControlRecord.requireKnownFormat(files, files.startOf(Math.max(0, dataEnd - 1)));
            tailFlusher.flush(from, dataEnd);
            scans = queueTruncator.scan(start.checkpoint(), dataEnd);
        }
        // The checkpoint still lists the files that were deleted right after it.
        index.deleteBelow(start.checkpoint().logStart());
        List<IndexFile> damaged = index.truncate();
        log.resumeAt(dataEnd);
        progress.report("Replaying the log", 0, dataEnd - from);
        while (dispatcher.dispatchOnce()) {
            progress.report("Replaying the log", dispatcher.dispatched() - from, dataEnd - from);
            if (checkpointer.isDueInReplay() && mayCheckpoint.getAsBoolean()) {
                checkpointer.saveInReplay(recoveredOffsets.findings());
            }
        }
        if (!start.clean()) {
            queueTruncator.truncate(scans);
        }
        if (dataEnd > from) {
            LOG.info("Replayed {} KiB of the log", (dataEnd - from) >> 10);
        }
        return damaged;
    }
}
