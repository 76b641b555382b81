package io.keelmq.store.internal.recovery;

import io.keelmq.consumequeue.internal.ConsumeQueue;
import io.keelmq.consumequeue.internal.QueueStorage;
import io.keelmq.store.internal.checkpoint.Checkpoint;
import io.keelmq.store.internal.checkpoint.CheckpointFile;
import io.keelmq.store.internal.checkpoint.RecoveryFindings;
import io.keelmq.store.internal.dispatch.QueueTable;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** Truncates the ConsumeQueue files to the checkpoint before a replay, after recording how far they had reached. */
public final class QueueTruncator {
    private final QueueStorage queueStorage;
    private final QueueTable queues;
    private final RecoveredOffsets recoveredOffsets;
    private final CheckpointFile checkpointFile;

    public QueueTruncator(
            QueueStorage queueStorage,
            QueueTable queues,
            RecoveredOffsets recoveredOffsets,
            CheckpointFile checkpointFile) {
        this.queueStorage = queueStorage;
        this.queues = queues;
        this.recoveredOffsets = recoveredOffsets;
        this.checkpointFile = checkpointFile;
    }

    void truncate(Checkpoint checkpoint, long dataEnd) throws IOException {
        // The log may have lost whole files at its end, but a garbage entry is still likely to point beyond this limit.
        recoveredOffsets.scanQueueFiles(queueStorage, queues, dataEnd + (1L << 44));
        RecoveryFindings findings = recoveredOffsets.findings();
        if (!findings.equals(checkpoint.findings())
                || (checkpoint.dispatchPosition().lastRecordPosition() < 0 && checkpointFile.exists())) {
            checkpointFile.save(checkpoint.with(findings));
        }
        Map<String, Set<Integer>> kept = new HashMap<>();
        for (ConsumeQueue queue : queues.all()) {
            kept.computeIfAbsent(queue.topic(), topic -> new HashSet<>()).add(queue.queueId());
            queue.truncate();
        }
        queueStorage.deleteAllBut(kept);
    }
}
