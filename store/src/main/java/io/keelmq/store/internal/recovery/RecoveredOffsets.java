package io.keelmq.store.internal.recovery;

import io.keelmq.consumequeue.internal.QueueEnd;
import io.keelmq.store.internal.checkpoint.RecoveryFindings;
import io.keelmq.store.internal.state.DispatchHandler;
import io.keelmq.store.internal.state.QueueKey;
import io.keelmq.store.internal.state.StateChange;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;

/**
 * Collects how far each queue had reached according to old ConsumeQueue files and damaged records, so that recovery
 * does not reuse those offsets. It follows the replay, to forget topics that were deleted.
 */
public final class RecoveredOffsets implements DispatchHandler {
    private final Map<QueueKey, QueueEnd> ends;
    private final Set<String> deletedTopics = new HashSet<>();
    private final Set<String> deletedGroups = new HashSet<>();
    private boolean stateInDoubt;
    private boolean finished;

    public RecoveredOffsets(RecoveryFindings carried) {
        ends = new LinkedHashMap<>(carried.queueEnds());
        stateInDoubt = carried.stateInDoubt();
    }

    void add(QueueKey queue, QueueEnd end) {
        ends.merge(queue, end, (known, added) -> known.next() >= added.next() ? known : added);
    }

    void markStateInDoubt() {
        stateInDoubt = true;
    }

    @Override
    public void apply(StateChange change, long position) {
        if (finished) {
            return;
        }
        if (change instanceof StateChange.DeleteTopic delete) {
            deletedTopics.add(delete.topic());
            ends.entrySet()
                    .removeIf(end -> end.getKey().topic().equals(delete.topic())
                            && end.getValue().position() < position);
        } else if (change instanceof StateChange.DeleteGroup delete) {
            deletedGroups.add(delete.group());
        }
    }

    boolean sawDeletionOfTopic(String topic) {
        return deletedTopics.contains(topic);
    }

    boolean sawDeletionOfGroup(String group) {
        return deletedGroups.contains(group);
    }

    RecoveryFindings findings() {
        return new RecoveryFindings(new LinkedHashMap<>(ends), stateInDoubt);
    }

    /** Ends the collecting, once the findings are in the log. */
    void finish() {
        finished = true;
        ends.clear();
        deletedTopics.clear();
        deletedGroups.clear();
    }
}
