package io.keelmq.store.internal.recovery;

import io.keelmq.commitlog.internal.DamagedRange;
import io.keelmq.commitlog.internal.Flusher;
import io.keelmq.commitlog.internal.LogWriter;
import io.keelmq.consumequeue.internal.QueueStorage;
import io.keelmq.indexfile.internal.IndexFile;
import io.keelmq.store.internal.append.Appender;
import io.keelmq.store.internal.dispatch.DispatchPosition;
import io.keelmq.store.internal.dispatch.Dispatcher;
import io.keelmq.store.internal.repair.RepairService;
import io.keelmq.store.internal.retention.DiskGuard;
import io.keelmq.store.internal.rocketmq.ShutdownMarkers;
import java.io.IOException;
import java.util.List;

/**
 * Recovers a single broker's store at startup: replays the CommitLog from the checkpoint, reconciles the state, and
 * fills a torn tail.
 *
 * <p>It never truncates the log. New records start after the last non-zero byte, and a torn tail is overwritten only
 * once the log has what was learned from it. A power loss at any step therefore loses nothing that the next recovery
 * needs.
 */
public final class Recovery {
    private final LogReplay replay;
    private final TornTail tornTail;
    private final StateRecovery stateRecovery;
    private final RecoveryCheckpointer checkpointer;
    private final ShutdownMarkers shutdownMarkers;
    private final QueueStorage queueStorage;
    private final LogWriter log;
    private final Dispatcher dispatcher;
    private final Appender appender;
    private final Flusher flusher;
    private final RepairService repairService;
    private final DiskGuard diskGuard;

    public Recovery(
            LogReplay replay,
            TornTail tornTail,
            StateRecovery stateRecovery,
            RecoveryCheckpointer checkpointer,
            ShutdownMarkers shutdownMarkers,
            QueueStorage queueStorage,
            LogWriter log,
            Dispatcher dispatcher,
            Appender appender,
            Flusher flusher,
            RepairService repairService,
            DiskGuard diskGuard) {
        this.replay = replay;
        this.tornTail = tornTail;
        this.stateRecovery = stateRecovery;
        this.checkpointer = checkpointer;
        this.shutdownMarkers = shutdownMarkers;
        this.queueStorage = queueStorage;
        this.log = log;
        this.dispatcher = dispatcher;
        this.appender = appender;
        this.flusher = flusher;
        this.repairService = repairService;
        this.diskGuard = diskGuard;
    }

    public void run(RecoveryStart start) throws IOException {
        diskGuard.releaseHeadroomIfFull();
        RecreatedTopics recreated = RecreatedTopics.observe(start, shutdownMarkers, queueStorage);
        List<IndexFile> damagedIndexFiles = replay.run(start);
        boolean stoppedCleanly = !dispatcher.betweenRounds(DispatchPosition::insideRun);
        List<DamagedRange> ranges = tornTail.damagedRanges(dispatcher.dispatched());
        long end = Math.max(
                dispatcher.dispatched(),
                ranges.isEmpty() ? 0 : ranges.get(ranges.size() - 1).to());
        log.resumeAt(end);
        dispatcher.followFrom(end);

        shutdownMarkers.markRunning();
        appender.startRun();
        flusher.flush();
        dispatcher.catchUp();
        boolean stateChanged = stateRecovery.run(start, stoppedCleanly, ranges, recreated);
        tornTail.fill(ranges, start.checkpoint().dispatchPosition(), end);
        checkpointer.saveIfNeeded(start, stateChanged);
        repairService.scheduleAfterRecovery(damagedIndexFiles);
        diskGuard.check();
    }
}
