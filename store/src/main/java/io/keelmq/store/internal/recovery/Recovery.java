package io.keelmq.store.internal.recovery;

import io.keelmq.commitlog.internal.DamageFiller;
import io.keelmq.commitlog.internal.DamagedRange;
import io.keelmq.consumequeue.internal.ConsumeQueue;
import io.keelmq.indexfile.internal.IndexFile;
import io.keelmq.message.internal.RecordLayout;
import io.keelmq.store.internal.StoreParts;
import io.keelmq.store.internal.checkpoint.RecoveryFindings;
import io.keelmq.store.internal.dispatch.DispatchPosition;
import io.keelmq.store.internal.rocketmq.ConfigKind;
import io.keelmq.store.internal.support.ProgressListener;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes a store ready. Nothing is ever cut off the log: the new run starts behind the last byte that is not zero, and a
 * torn tail is saved aside and filled only once the log holds what was learnt from it. So a power cut at any step
 * leaves the next recovery with all that this one had.
 */
public final class Recovery {
    private static final Logger LOG = LoggerFactory.getLogger(Recovery.class);

    private final StoreParts parts;
    private final ProgressListener progress;

    public Recovery(StoreParts parts, ProgressListener progress) {
        this.parts = parts;
        this.progress = progress;
    }

    public void run(RecoveryStart start) throws IOException {
        parts.diskGuard.releaseHeadroomIfFull();
        RecreatedTopics recreated = RecreatedTopics.observe(start, parts.shutdownMarkers, parts.queueStorage);
        List<IndexFile> damagedIndexFiles = new LogReplay(parts, progress).run(start);
        DispatchPosition replayed = parts.dispatcher.betweenRounds(dispatchPosition -> dispatchPosition);
        List<DamagedRange> ranges = widenLastRange(parts.damage.ranges());
        long end = Math.max(
                parts.dispatcher.dispatched(),
                ranges.isEmpty() ? 0 : ranges.get(ranges.size() - 1).to());
        parts.log.resumeAt(end);
        parts.dispatcher.followFrom(end);

        parts.shutdownMarkers.markRunning();
        parts.appender.startRun();
        parts.flusher.flush();
        parts.dispatcher.catchUp();
        boolean stateChanged = settle(start, !replayed.insideRun(), ranges, recreated);
        fillTornTail(ranges, start.checkpoint().dispatchPosition(), end);
        if (parts.state.logStart() < parts.files.firstPosition()) { // RocketMQ or an operator has deleted old files
            parts.retention.expireBelow(parts.files.firstPosition());
        } else if (stateChanged
                || needsNewerCheckpoint(start)
                || !start.checkpoint().findings().equals(RecoveryFindings.NOTHING)) {
            parts.checkpointer.save();
        }
        scheduleRepairs(parts, damagedIndexFiles);
        parts.diskGuard.check();
    }

    /**
     * Only behind a checkpoint is damage known to be a torn tail. So a new store needs one before its first message, and
     * an old one before the file goes in which its last lies.
     */
    private boolean needsNewerCheckpoint(RecoveryStart start) {
        long lastRecord = start.checkpoint().dispatchPosition().lastRecordPosition();
        return lastRecord < 0 ? parts.queues.all().isEmpty() : lastRecord < parts.state.logStart();
    }

    /** Makes a gap at the end of the log reach as far as its record claimed to, and wide enough for a filler. */
    private List<DamagedRange> widenLastRange(List<DamagedRange> found) {
        List<DamagedRange> ranges = new ArrayList<>(found);
        int last = ranges.size() - 1;
        if (last >= 0 && ranges.get(last).to() == parts.dispatcher.dispatched()) {
            DamagedRange range = ranges.get(last);
            long fileEnd = parts.files.endOf(range.to() - 1);
            long to = Math.max(Math.max(range.to(), parts.damage.claimedEnd()), range.from() + DamageFiller.MIN_BYTES);
            ranges.set(last, new DamagedRange(range.from(), to > fileEnd - RecordLayout.BLANK_BYTES ? fileEnd : to));
        }
        return ranges;
    }

    /** Returns whether anything went into the log. */
    private boolean settle(
            RecoveryStart start, boolean handedBack, List<DamagedRange> ranges, RecreatedTopics recreated)
            throws IOException {
        long before = parts.log.written();
        RecoveryFindings findings = parts.recoveredOffsets.findings();
        boolean lacksSnapshot = start.checkpoint().dispatchPosition().lastRecordPosition() < 0
                && parts.state.logStart() < parts.files.firstPosition();
        ConfigImporter configImporter = new ConfigImporter(parts.configFiles, parts.state, parts.recoveredOffsets);
        for (ConfigKind kind : ConfigKind.values()) {
            parts.stateWriter.commit(
                    () -> configImporter.changes(kind, handedBack, findings.stateInDoubt() || lacksSnapshot));
        }
        StateReconciler reconciler = new StateReconciler(parts.state, parts.queues, parts.writerRanges);
        boolean topicsImported = configImporter.imported(ConfigKind.TOPICS);
        parts.stateWriter.commit(() -> reconciler.orphans(topicsImported));
        if (topicsImported) {
            parts.stateWriter.commit(() -> reconciler.deletedByRocketMq(
                    findings.queueEnds(), start.checkpoint().queues(), parts.queueBuilder.restartedTopics()));
            parts.stateWriter.commit(
                    () -> recreated.changes(parts.state, parts.queues, configImporter.isFromVersion5()));
        }
        parts.stateWriter.commit(() -> reconciler.reservations(findings.queueEnds()));
        parts.stateWriter.commit(() -> reconciler.offsetsBeyondEnd(
                ranges.stream().mapToLong(DamagedRange::bytes).sum()));
        parts.stateWriter.commit(parts.pendingBuilder::settleInvalid);
        if (!ranges.isEmpty()) { // a filler does not say which offset it took
            parts.stateWriter.commitSnapshot(List::of);
        }
        parts.recoveredOffsets.settle();
        return configImporter.importedAny() || parts.log.written() > before;
    }

    /** Damage that a crash can explain is filled. Older damage is left as it is, for the operator to look at. */
    private void fillTornTail(List<DamagedRange> ranges, DispatchPosition checkpoint, long end) throws IOException {
        long from = checkpoint.lastRecordPosition() >= 0
                ? checkpoint.position()
                : parts.files.startOf(end) - parts.files.fileBytes();
        DamageFiller filler = new DamageFiller(parts.disk, parts.files, parts.paths.damaged());
        for (DamagedRange range : ranges) {
            if (range.from() >= from && parts.files.has(range.from()) && filler.canFill(range)) {
                filler.fill(range, parts.time.epochMillis())
                        .ifPresent(backup -> LOG.warn(
                                "Saved the damaged bytes of {} as {}", parts.files.describe(range.from()), backup));
            }
        }
    }

    static void scheduleRepairs(StoreParts parts, List<IndexFile> indexFiles) throws IOException {
        boolean checkAll = parts.repairService.wasInterrupted();
        List<ConsumeQueue> queues = new ArrayList<>();
        for (ConsumeQueue queue : parts.queues.all()) {
            if (checkAll || !queue.filesArePresent()) {
                queues.add(queue);
            }
        }
        if (!queues.isEmpty() || !indexFiles.isEmpty()) {
            LOG.warn(
                    "{} queue(s) and {} index file(s) are missing, short or were being rebuilt; mending them from the log",
                    queues.size(),
                    indexFiles.size());
            parts.repairService.schedule(queues, indexFiles);
        }
    }
}
