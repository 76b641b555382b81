package io.keelmq.core.internal.doctor;

import io.keelmq.commitlog.internal.disk.Disk;
import io.keelmq.core.internal.inspect.SampledReads;
import io.keelmq.core.internal.stats.TrafficHistory;
import io.keelmq.store.internal.StoreMonitor;
import io.keelmq.store.internal.metadata.MetadataStore;
import io.keelmq.store.internal.read.MessageReader;
import io.keelmq.store.internal.state.QueueKey;
import io.keelmq.store.internal.state.TopicConfig;
import io.keelmq.store.internal.support.Refusal;
import io.keelmq.store.internal.support.StoreCounters;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * Checks for the doctor whether the CommitLog or its indexes are damaged, and whether the disk is slow or filling up.
 */
public record StoreChecks(
        StoreMonitor store,
        MetadataStore metadata,
        MessageReader reader,
        TrafficHistory history,
        DiskForecast forecast,
        Path root) {
    private static final Duration SLOW_FLUSH = Duration.ofSeconds(1);
    private static final Duration LONG_DISPATCH = Duration.ofSeconds(3);

    List<DoctorFinding> examine() throws IOException {
        history.refresh();
        probeQueues();
        List<DoctorFinding> findings = new ArrayList<>();
        checkDamage(findings);
        checkDisk(findings);
        String unwritable = store.derivedFilesProblem();
        if (unwritable != null) {
            findings.add(new DoctorFinding(
                    "store-unwritable",
                    true,
                    "Queues, index or checkpoint cannot be saved: " + unwritable
                            + ". No message is lost, but sends will be refused once too much waits in memory.",
                    "Let the broker's user write all of " + root + ". It goes on by itself."));
        }
        Duration slowest = store.flushTimes().slowest();
        if (slowest.compareTo(SLOW_FLUSH) >= 0) {
            findings.add(new DoctorFinding(
                    "slow-forces",
                    false,
                    "Flushing the log has taken " + slowest.toMillis()
                            + " ms in the last five minutes. Sends under SYNC_FLUSH wait that long.",
                    "Find what else uses the disk, or move the store to a faster one: iostat -x 1"));
        }
        Duration lag = history.dispatchLag();
        if (lag.compareTo(LONG_DISPATCH) >= 0) {
            findings.add(new DoctorFinding(
                    "dispatcher-behind",
                    true,
                    "Messages that were stored " + DoctorFinding.show(lag)
                            + " ago are not in their queues yet, so consumers do not get them.",
                    "See what the thread keel-dispatcher waits for, which is mostly the disk: jstack "
                            + ProcessHandle.current().pid()));
        }
        return findings;
    }

    /**
     * Reading a queue's first and last message verifies their entries against the log. Each call takes the queues in a
     * new order.
     */
    private void probeQueues() {
        List<QueueKey> queues = new ArrayList<>();
        for (TopicConfig topic : metadata.topics()) {
            for (int id = 0; id < topic.queues(); id++) {
                if (reader.maxOffset(topic.name(), id) > 0) {
                    queues.add(new QueueKey(topic.name(), id));
                }
            }
        }
        Collections.shuffle(queues);
        SampledReads.run(queues.iterator(), queue -> probe(queue.topic(), queue.queueId()));
    }

    private CompletableFuture<Void> probe(String topic, int queueId) {
        return CompletableFuture.allOf(
                reader.storeTimeAt(topic, queueId, 0),
                reader.storeTimeAt(topic, queueId, reader.maxOffset(topic, queueId) - 1));
    }

    private void checkDamage(List<DoctorFinding> findings) {
        StoreCounters counters = store.counters();
        String onStore = " --store '" + root.toString().replace("'", "'\\''") + "'";
        boolean repairing = store.isRepairing();
        if (repairing || counters.repairs() > 0) {
            findings.add(new DoctorFinding(
                    "views-damaged",
                    false,
                    repairing
                            ? "Queues or index files disagree with the log, and are being rebuilt. Their readers wait."
                            : counters.repairedQueues() + " queue(s) and " + counters.repairedIndexFiles()
                                    + " index file(s) disagreed with the log, and have been rebuilt since the start.",
                    "No message is lost. Find what changed the files; to check all of them, stop the broker and run: bin/store.sh verify"
                            + onStore));
        }
        if (counters.damagedRanges() > 0) {
            findings.add(new DoctorFinding(
                    "records-damaged",
                    true,
                    "The log is damaged in " + counters.damagedRanges()
                            + " place(s), whose messages are skipped. The broker's log names each.",
                    "Check the disk. Then stop the broker and run: bin/store.sh repair" + onStore));
        }
    }

    private void checkDisk(List<DoctorFinding> findings) throws IOException {
        Refusal refusal = store.refusal();
        Disk.Space space = store.space();
        StoreMonitor.LogPositions log = store.log();
        long fitsMib =
                Math.max(2L * log.fileBytes(), (log.written() - log.start() + store.usableBytes(space)) / 4 * 3) >> 20;
        String fix = "Add space, or let the oldest messages go: bin/admin.sh config set maxLogBytes "
                + Math.max(1, fitsMib) + "MiB";
        if (refusal != null) {
            boolean full = refusal.reason() == Refusal.Reason.DISK_FULL;
            findings.add(new DoctorFinding(
                    full ? "disk-full" : "writes-stopped",
                    true,
                    "Sends are refused: " + refusal.message(),
                    full ? fix : "Check the disk, then: bin/stop-broker.sh && bin/start-broker.sh -d"));
            return;
        }
        forecast.timeLeft(space)
                .ifPresent(left -> findings.add(new DoctorFinding(
                        "disk-filling",
                        left.toHours() < 1,
                        "At today's rate the disk is full in " + DoctorFinding.show(left)
                                + ", before retention frees enough. " + (store.usableBytes(space) >> 20)
                                + " MiB are left.",
                        fix)));
    }
}
