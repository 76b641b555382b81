package io.keelmq.store.internal.checkpoint;

import io.keelmq.consumequeue.internal.QueueEnd;
import io.keelmq.store.internal.state.QueueKey;
import java.util.Map;

/**
 * What a recovery has learnt and not yet put into the log. It rides in the checkpoint, since the files that it came
 * from are overwritten on the way and the recovery may be interrupted.
 *
 * @param queueEnds how far queues had come, by their files or by damaged records
 * @param stateInDoubt whether records of state may have been lost
 */
public record RecoveryFindings(Map<QueueKey, QueueEnd> queueEnds, boolean stateInDoubt) {
    public static final RecoveryFindings NOTHING = new RecoveryFindings(Map.of(), false);
}
