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
        RecreatedTopics recreated = RecreatedTopics.observe(start, parts.runMarks, parts.queueStorage);
        List<IndexFile> damagedIndexFiles = new LogReplay(parts, progress).run(start);
        DispatchPosition replayed = parts.dispatcher.betweenRounds(mark -> mark);
        List<DamagedRange> gaps = widenLastGap(parts.salvage.gaps());
        long end = Math.max(
                parts.dispatcher.dispatched(),
                gaps.isEmpty() ? 0 : gaps.get(gaps.size() - 1).to());
        parts.log.resumeAt(end);
        parts.dispatcher.followFrom(end);

        parts.runMarks.markRunning();
        parts.appender.startRun();
        parts.flusher.flush();
        parts.dispatcher.catchUp();
        boolean stateChanged = settle(start, !replayed.insideRun(), gaps, recreated);
        fillTornTail(gaps, start.checkpoint().mark(), end);
        if (parts.state.logStart() < parts.files.firstPosition()) { // RocketMQ or an operator has deleted old files
            parts.retention.expireBelow(parts.files.firstPosition());
        } else if (stateChanged
                || lacksAnchor(start)
                || !start.checkpoint().unsettled().equals(RecoveryFindings.NOTHING)) {
            parts.checkpointer.save();
        }
        scheduleRepairs(parts, damagedIndexFiles);
        parts.diskGuard.check();
    }

    /**
     * Only behind a checkpoint is damage known to be a torn tail. So a new store needs one before its first message, and
     * an old one before the file goes in which its last lies.
     */
    private boolean lacksAnchor(RecoveryStart start) {
        long anchor = start.checkpoint().mark().anchorPosition();
        return anchor < 0 ? parts.queues.all().isEmpty() : anchor < parts.state.logStart();
    }

    /** Makes a gap at the end of the log reach as far as its record claimed to, and wide enough for a filler. */
    private List<DamagedRange> widenLastGap(List<DamagedRange> found) {
        List<DamagedRange> gaps = new ArrayList<>(found);
        int last = gaps.size() - 1;
        if (last >= 0 && gaps.get(last).to() == parts.dispatcher.dispatched()) {
            DamagedRange gap = gaps.get(last);
            long fileEnd = parts.files.endOf(gap.to() - 1);
            long to = Math.max(Math.max(gap.to(), parts.salvage.claimedEnd()), gap.from() + DamageFiller.MIN_BYTES);
            gaps.set(last, new DamagedRange(gap.from(), to > fileEnd - RecordLayout.BLANK_BYTES ? fileEnd : to));
        }
        return gaps;
    }

    /** Returns whether anything went into the log. */
    private boolean settle(RecoveryStart start, boolean handedBack, List<DamagedRange> gaps, RecreatedTopics recreated)
            throws IOException {
        long before = parts.log.written();
        RecoveryFindings unsettled = parts.survivors.unsettled();
        boolean lacksSnapshot =
                start.checkpoint().mark().anchorPosition() < 0 && parts.state.logStart() < parts.files.firstPosition();
        ConfigImporter takeover = new ConfigImporter(parts.configFiles, parts.state, parts.survivors);
        for (ConfigKind kind : ConfigKind.values()) {
            parts.stateWriter.commit(
                    () -> takeover.changes(kind, handedBack, unsettled.stateInDoubt() || lacksSnapshot));
        }
        StateReconciler settlement = new StateReconciler(parts.state, parts.queues, parts.authorship);
        boolean topicsImported = takeover.imported(ConfigKind.TOPICS);
        parts.stateWriter.commit(() -> settlement.orphans(topicsImported));
        if (topicsImported) {
            parts.stateWriter.commit(() -> settlement.deletedByRocketMq(
                    unsettled.queueEnds(), start.checkpoint().queues(), parts.queueView.restartedTopics()));
            parts.stateWriter.commit(() -> recreated.changes(parts.state, parts.queues, takeover.isFromVersion5()));
        }
        parts.stateWriter.commit(() -> settlement.reservations(unsettled.queueEnds()));
        parts.stateWriter.commit(() -> settlement.offsetsBeyondEnd(
                gaps.stream().mapToLong(DamagedRange::bytes).sum()));
        parts.stateWriter.commit(parts.ticketView::settleVoided);
        if (!gaps.isEmpty()) { // a filler does not say which offset it took
            parts.stateWriter.commitSnapshot(List::of);
        }
        parts.survivors.settle();
        return takeover.importedAny() || parts.log.written() > before;
    }

    /** Damage that a crash can explain is filled. Older damage is left as it is, for the operator to look at. */
    private void fillTornTail(List<DamagedRange> gaps, DispatchPosition checkpoint, long end) throws IOException {
        long from = checkpoint.anchorPosition() >= 0
                ? checkpoint.position()
                : parts.files.startOf(end) - parts.files.fileBytes();
        DamageFiller filler = new DamageFiller(parts.disk, parts.files, parts.paths.damaged());
        for (DamagedRange gap : gaps) {
            if (gap.from() >= from && parts.files.has(gap.from()) && filler.canFill(gap)) {
                filler.fill(gap, parts.time.epochMillis())
                        .ifPresent(aside -> LOG.warn(
                                "Saved the damaged bytes of {} as {}", parts.files.describe(gap.from()), aside));
            }
        }
    }

    static void scheduleRepairs(StoreParts parts, List<IndexFile> indexFiles) throws IOException {
        boolean checkAll = parts.healer.wasInterrupted();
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
            parts.healer.schedule(queues, indexFiles);
        }
    }
}
