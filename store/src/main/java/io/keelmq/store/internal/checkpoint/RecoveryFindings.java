package io.keelmq.store.internal.checkpoint;

import io.keelmq.consumequeue.internal.QueueEnd;
import io.keelmq.store.internal.state.QueueKey;
import java.util.Map;

/**
 * Holds what recovery has found out but not yet appended to the CommitLog. Checkpoints carry it, because the replay
 * overwrites the files that it came from and may be interrupted.
 *
 * @param queueEnds how far each queue had reached, according to its old files or damaged records
 * @param stateInDoubt whether state records may have been lost
 */
public record RecoveryFindings(Map<QueueKey, QueueEnd> queueEnds, boolean stateInDoubt) {
    public static final RecoveryFindings NOTHING = new RecoveryFindings(Map.of(), false);
}
