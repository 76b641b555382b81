package io.keelmq.store.internal.recovery;

import io.keelmq.consumequeue.internal.QueueStorage;
import io.keelmq.message.internal.Names;
import io.keelmq.store.internal.dispatch.QueueTable;
import io.keelmq.store.internal.rocketmq.ShutdownMarkers;
import io.keelmq.store.internal.state.BrokerState;
import io.keelmq.store.internal.state.OffsetKey;
import io.keelmq.store.internal.state.StateChange;
import io.keelmq.store.internal.state.TopicConfig;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds the topics that RocketMQ deleted and created again, and that have had no message since. Their old messages are
 * still in the log, and the only trace of the deletion is a missing folder in {@code consumequeue/}.
 *
 * @param folders the topics that had a folder before the replay; null if a missing folder proves nothing
 */
record RecreatedTopics(@Nullable Set<String> folders) {
    private static final Logger LOG = LoggerFactory.getLogger(RecreatedTopics.class);

    /** Call before the replay, which recreates the folders. After a crash, RocketMQ may not have created them all. */
    static RecreatedTopics observe(RecoveryStart start, ShutdownMarkers marks, QueueStorage storage)
            throws IOException {
        if (marks.saysRunning() || !marks.disk().isDirectory(marks.paths().queues())) {
            return new RecreatedTopics(null);
        }
        Set<String> folders = new HashSet<>(storage.topicsOnDisk());
        // An interrupted replay has removed folders, and listed them in its checkpoint.
        start.checkpoint().findings().queueEnds().keySet().forEach(queue -> folders.add(queue.topic()));
        return new RecreatedTopics(folders);
    }

    /**
     * Returns the changes that empty those topics. RocketMQ's config files must have been imported.
     *
     * @param deletesOffsets whether this RocketMQ deletes consumer offsets with their topic, as 5.x does
     */
    List<StateChange> changes(BrokerState state, QueueTable queues, boolean deletesOffsets) {
        if (folders == null) {
            return List.of();
        }
        List<TopicConfig> missing = state.topics().stream()
                .filter(topic -> !folders.contains(topic.name()) && !Names.isInternalTopic(topic.name()))
                // RocketMQ cannot create any other.
                .filter(topic -> Names.topicProblem(topic.name()).isEmpty())
                .filter(topic -> queues.of(topic.name()).stream().anyMatch(queue -> queue.minOffset() < queue.next()))
                .toList();
        if (folders.isEmpty() && missing.size() > 1) {
            return List.of(); // somebody has emptied the folder, to have the queues rebuilt
        }
        Map<String, List<Map.Entry<OffsetKey, Long>>> offsets = state.offsets().entrySet().stream()
                .collect(Collectors.groupingBy(offset -> offset.getKey().topic()));
        List<StateChange> changes = new ArrayList<>();
        for (TopicConfig topic : missing) {
            List<Map.Entry<OffsetKey, Long>> ofTopic = offsets.getOrDefault(topic.name(), List.of());
            if (deletesOffsets && ofTopic.stream().anyMatch(offset -> offset.getValue() > 0)) {
                continue; // groups still have offsets in it, so only the folder was lost
            }
            LOG.warn(
                    "RocketMQ has deleted the topic {} and created it again; its earlier messages are not served",
                    topic.name());
            changes.add(new StateChange.DeleteTopic(topic.name()));
            changes.add(new StateChange.PutTopic(topic));
            ofTopic.forEach(offset -> changes.add(new StateChange.PutOffset(offset.getKey(), 0)));
        }
        return changes;
    }
}
