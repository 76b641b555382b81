package io.keelmq.store.internal.recovery;

import io.keelmq.commitlog.internal.DamagedRange;
import io.keelmq.commitlog.internal.LogFiles;
import io.keelmq.commitlog.internal.LogWriter;
import io.keelmq.store.internal.checkpoint.RecoveryFindings;
import io.keelmq.store.internal.dispatch.ConsumeQueueBuilder;
import io.keelmq.store.internal.dispatch.QueueTable;
import io.keelmq.store.internal.metadata.StateWriter;
import io.keelmq.store.internal.pending.PendingIndexBuilder;
import io.keelmq.store.internal.rocketmq.ConfigKind;
import io.keelmq.store.internal.state.BrokerState;
import java.io.IOException;
import java.util.List;

/**
 * Appends to the log what recovery learned from other sources: RocketMQ's config files, old ConsumeQueue files and
 * damaged records.
 */
public final class StateRecovery {
    private final LogFiles files;
    private final LogWriter log;
    private final BrokerState state;
    private final QueueTable queues;
    private final StateWriter stateWriter;
    private final RecoveredOffsets recoveredOffsets;
    private final ConfigImporter configImporter;
    private final StateReconciler reconciler;
    private final ConsumeQueueBuilder queueBuilder;
    private final PendingIndexBuilder pendingBuilder;

    public StateRecovery(
            LogFiles files,
            LogWriter log,
            BrokerState state,
            QueueTable queues,
            StateWriter stateWriter,
            RecoveredOffsets recoveredOffsets,
            ConfigImporter configImporter,
            StateReconciler reconciler,
            ConsumeQueueBuilder queueBuilder,
            PendingIndexBuilder pendingBuilder) {
        this.files = files;
        this.log = log;
        this.state = state;
        this.queues = queues;
        this.stateWriter = stateWriter;
        this.recoveredOffsets = recoveredOffsets;
        this.configImporter = configImporter;
        this.reconciler = reconciler;
        this.queueBuilder = queueBuilder;
        this.pendingBuilder = pendingBuilder;
    }

    /** Returns whether anything was imported or appended. */
    boolean run(RecoveryStart start, boolean stoppedCleanly, List<DamagedRange> ranges, RecreatedTopics recreated)
            throws IOException {
        long before = log.written();
        RecoveryFindings findings = recoveredOffsets.findings();
        boolean lacksSnapshot = start.checkpoint().dispatchPosition().lastRecordPosition() < 0
                && state.logStart() < files.firstPosition();
        for (ConfigKind kind : ConfigKind.values()) {
            stateWriter.commit(
                    () -> configImporter.changes(kind, stoppedCleanly, findings.stateInDoubt() || lacksSnapshot));
        }
        boolean topicsImported = configImporter.imported(ConfigKind.TOPICS);
        stateWriter.commit(() -> reconciler.orphans(topicsImported));
        if (topicsImported) {
            stateWriter.commit(() -> reconciler.deletedByRocketMq(
                    findings.queueEnds(), start.checkpoint().queues(), queueBuilder.restartedTopics()));
            stateWriter.commit(() -> recreated.changes(state, queues, configImporter.isFromVersion5()));
        }
        stateWriter.commit(() -> reconciler.reservations(findings.queueEnds()));
        stateWriter.commit(() -> reconciler.offsetsBeyondEnd(
                ranges.stream().mapToLong(DamagedRange::bytes).sum()));
        stateWriter.commit(pendingBuilder::settleInvalid);
        if (!ranges.isEmpty()) { // a filler does not say which queue offset the lost record had
            stateWriter.commitSnapshot(List::of);
        }
        recoveredOffsets.finish();
        return configImporter.importedAny() || log.written() > before;
    }
}
