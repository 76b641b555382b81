package io.keelmq.store.internal.offline;

import io.keelmq.commitlog.internal.disk.Disk;
import io.keelmq.commitlog.internal.disk.DiskOperations;
import io.keelmq.message.internal.Names;
import io.keelmq.message.internal.RecordView;
import io.keelmq.store.internal.checkpoint.Checkpoint;
import io.keelmq.store.internal.config.FlushMode;
import io.keelmq.store.internal.dispatch.DispatchPosition;
import io.keelmq.store.internal.rocketmq.ConfigFiles;
import io.keelmq.store.internal.rocketmq.ConfigKind;
import io.keelmq.store.internal.rocketmq.ShutdownMarkers;
import io.keelmq.store.internal.state.BrokerState;
import io.keelmq.store.internal.state.StateChange;
import io.keelmq.store.internal.support.StorePaths;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * Verifies KeelMQ's and RocketMQ's checkpoint files, the {@code abort} file and {@code config/} against the state in
 * the CommitLog.
 */
final class StateCheck {
    private final Disk disk;
    private final StorePaths paths;
    private final ConfigFiles config;
    private final ExpectedState expected;
    private final VerifyReport report;
    private final BrokerState state = new BrokerState(FlushMode.ASYNC_FLUSH, List.of(), 0);

    StateCheck(StoreFiles files, ConfigFiles config, ExpectedState expected, VerifyReport report) {
        this.disk = files.disk();
        this.paths = files.paths();
        this.config = config;
        this.expected = expected;
        this.report = report;
    }

    void apply(StateChange change, long position) {
        state.apply(change, position);
    }

    void apply(RecordView message) {
        state.apply(message);
    }

    /** Call when the scan is at the checkpoint's position. */
    void compareWith(Checkpoint checkpoint) {
        if (!comparable(checkpoint.state()).equals(comparable(state.snapshot()))) {
            report.add(
                    paths.checkpoint(),
                    Problem.Remedy.REBUILD,
                    "its topics, groups or offsets are not those of the log");
        }
    }

    /**
     * Leaves out tombstones, which matter only to older pending records, and clock jumps, which only the dispatcher
     * finds.
     */
    private static Set<StateChange> comparable(List<StateChange> state) {
        return state.stream()
                .filter(change -> !(change instanceof StateChange.Tombstone || change instanceof StateChange.ClockJump))
                .collect(Collectors.toSet());
    }

    /** RocketMQ writes no record of a deletion: the topic is just missing from its list. */
    Predicate<String> deletedByRocketMq() throws IOException {
        ConfigFiles.Found found = config.find(ConfigKind.TOPICS);
        if (found.origin() != ConfigFiles.Origin.EXTERNAL) {
            return topic -> false;
        }
        Set<String> listed = found.content().stream()
                .map(change -> ((StateChange.PutTopic) change).topic().name())
                .collect(Collectors.toSet());
        return topic -> !listed.contains(topic) && !Names.isInternalTopic(topic);
    }

    void finish() throws IOException {
        Checkpoint trustedCheckpoint = expected.trustedCheckpoint();
        if (disk.exists(paths.abort())) {
            report.add(paths.abort(), Problem.Remedy.BROKER, "the last run did not stop cleanly");
        } else if (!expected.isComplete()) {
            report.add(
                    paths.checkpoint(), Problem.Remedy.BROKER, "it is not that of a clean stop at the end of the log");
        } else if (trustedCheckpoint != null) {
            checkRocketMqCheckpoint(trustedCheckpoint.dispatchPosition());
        }
        if (expected.rocketMqRan()) {
            report.note(
                    "RocketMQ ran on this store last. Its queues and index have no checksums, and were checked against the log alone.");
        } else if (trustedCheckpoint == null) {
            report.add(
                    paths.checkpoint(),
                    Problem.Remedy.BROKER,
                    disk.exists(paths.checkpoint())
                            ? "the file is damaged or belongs to another log, or the log has lost its end"
                            : "the file is missing");
        } else if (!expected.isComplete()) {
            report.note(
                    "Queues and index were checked up to the checkpoint, at position %d. The broker replays the log from there."
                            .formatted(expected.completeUpTo()));
        }
        for (ConfigKind kind : ConfigKind.values()) {
            checkConfig(kind);
        }
    }

    private void checkRocketMqCheckpoint(DispatchPosition end) throws IOException {
        byte[] content =
                DiskOperations.readAll(disk, paths.rocketMqCheckpoint()).orElse(null);
        if (content == null) {
            report.add(paths.rocketMqCheckpoint(), Problem.Remedy.BROKER, "the file is missing");
            return;
        }
        int differsAt = Arrays.mismatch(content, ShutdownMarkers.checkpointAt(end));
        if (differsAt >= 0) {
            report.add(
                    paths.rocketMqCheckpoint(),
                    differsAt,
                    Problem.Remedy.BROKER,
                    "it does not describe the end of the log");
        }
    }

    private void checkConfig(ConfigKind kind) throws IOException {
        ConfigFiles.Found found = config.find(kind);
        Checkpoint trustedCheckpoint = expected.trustedCheckpoint();
        String loss = expected.rocketMqRan() ? "; what RocketMQ kept only there is lost" : "";
        switch (found.origin()) {
            case MISSING -> {
                // RocketMQ, and a running KeelMQ, write a file only once it has content.
                if (kind == ConfigKind.TOPICS
                        ? expected.isComplete()
                        : trustedCheckpoint != null && expected.isComplete()) {
                    report.add(found.path(), Problem.Remedy.BROKER, "the file is missing" + loss);
                }
            }
            case DAMAGED -> report.add(found.path(), Problem.Remedy.BROKER, "the file is damaged or was edited" + loss);
            case KEELMQ -> {
                if (trustedCheckpoint != null
                        && expected.isComplete()
                        && !Set.copyOf(found.content())
                                .equals(trustedCheckpoint.state().stream()
                                        .filter(kind::holds)
                                        .collect(Collectors.toSet()))) {
                    report.add(found.path(), Problem.Remedy.BROKER, "the file is out of date");
                }
            }
            case EXTERNAL -> {}
        }
    }
}
