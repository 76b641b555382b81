package io.keelmq.store.internal.checkpoint;

import io.keelmq.consumequeue.internal.QueueEnd;
import io.keelmq.store.internal.state.QueueKey;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Holds what recovery has found out but not yet appended to the CommitLog. Checkpoints carry it, because the replay
 * overwrites the files that it came from and may be interrupted.
 *
 * @param queueEnds how far each queue had reached, according to its old files or damaged records
 * @param stateInDoubt whether state records may have been lost
 */
public record RecoveryFindings(Map<QueueKey, QueueEnd> queueEnds, boolean stateInDoubt) {
    public static final RecoveryFindings NOTHING = new RecoveryFindings(Map.of(), false);

    // Written out, because the first call of a record's own methods adds 50 ms to a start.
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof RecoveryFindings findings
                && stateInDoubt == findings.stateInDoubt
                && queueEnds.equals(findings.queueEnds);
    }

    @Override
    public int hashCode() {
        return 31 * queueEnds.hashCode() + Boolean.hashCode(stateInDoubt);
    }
}
