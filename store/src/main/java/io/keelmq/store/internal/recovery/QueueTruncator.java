package io.keelmq.store.internal.recovery;

import io.keelmq.commitlog.internal.disk.ParallelIo;
import io.keelmq.consumequeue.internal.ConsumeQueue;
import io.keelmq.consumequeue.internal.QueueScan;
import io.keelmq.consumequeue.internal.QueueStorage;
import io.keelmq.store.internal.checkpoint.Checkpoint;
import io.keelmq.store.internal.checkpoint.CheckpointFile;
import io.keelmq.store.internal.checkpoint.RecoveryFindings;
import io.keelmq.store.internal.dispatch.QueueTable;
import io.keelmq.store.internal.state.QueueKey;
import io.keelmq.store.internal.support.ProgressListener;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Records how far the ConsumeQueue files reach before a replay, and afterwards removes what the log did not confirm.
 * The replay overwrites the other entries in place, because deleting and recreating a queue's files is slow.
 */
public final class QueueTruncator {
    private final QueueStorage queueStorage;
    private final QueueTable queues;
    private final RecoveredOffsets recoveredOffsets;
    private final CheckpointFile checkpointFile;
    private final ProgressListener progress;

    public QueueTruncator(
            QueueStorage queueStorage,
            QueueTable queues,
            RecoveredOffsets recoveredOffsets,
            CheckpointFile checkpointFile,
            ProgressListener progress) {
        this.queueStorage = queueStorage;
        this.queues = queues;
        this.recoveredOffsets = recoveredOffsets;
        this.checkpointFile = checkpointFile;
        this.progress = progress;
    }

    /** Call before the replay. Pass the result to {@link #truncate} after it. */
    List<QueueScan> scan(Checkpoint checkpoint, long dataEnd) throws IOException {
        List<QueueScan> scans = new ArrayList<>();
        queueStorage.queuesOnDisk().forEach((topic, ids) -> ids.forEach(id -> scans.add(new QueueScan(topic, id))));
        // The log may have lost whole files at its end, but a garbage entry is still likely to point beyond this limit.
        long positionLimit = dataEnd + (1L << 44);
        ParallelIo.forEach(
                scans,
                queueStorage::parallelism,
                done -> progress.reportQueues("Reading the queues", done, scans.size()),
                scan -> scan.run(queueStorage, queues.next(scan.topic(), scan.queueId()), positionLimit));
        for (QueueScan scan : scans) {
            scan.end().ifPresent(end -> recoveredOffsets.add(new QueueKey(scan.topic(), scan.queueId()), end));
        }
        RecoveryFindings findings = recoveredOffsets.findings();
        if (!findings.equals(checkpoint.findings())
                || (checkpoint.dispatchPosition().lastRecordPosition() < 0 && checkpointFile.exists())) {
            checkpointFile.save(checkpoint.with(findings));
        }
        truncateEach(scans.stream().filter(QueueScan::hasForeignFiles).toList());
        return scans;
    }

    void truncate(List<QueueScan> scans) throws IOException {
        truncateEach(scans.stream()
                .filter(scan -> scan.hasDataFrom(queues.next(scan.topic(), scan.queueId())))
                .toList());
        Map<String, Set<Integer>> kept = new HashMap<>();
        for (ConsumeQueue queue : queues.all()) {
            kept.computeIfAbsent(queue.topic(), topic -> new HashSet<>()).add(queue.queueId());
        }
        queueStorage.deleteAllBut(kept);
    }

    private void truncateEach(List<QueueScan> scans) throws IOException {
        ParallelIo.forEach(
                scans,
                queueStorage::parallelism,
                done -> progress.reportQueues("Truncating the queues", done, scans.size()),
                scan -> {
                    ConsumeQueue queue = queues.find(scan.topic(), scan.queueId());
                    if (queue == null) {
                        queueStorage.deleteQueue(scan.topic(), scan.queueId());
                    } else {
                        queue.truncate();
                    }
                });
    }
}
