package io.keelmq.store.internal.recovery;

import io.keelmq.commitlog.internal.LogFiles;
import io.keelmq.store.internal.checkpoint.Checkpointer;
import io.keelmq.store.internal.checkpoint.RecoveryFindings;
import io.keelmq.store.internal.dispatch.QueueTable;
import io.keelmq.store.internal.retention.Retention;
import io.keelmq.store.internal.state.BrokerState;
import java.io.IOException;

/** Saves a checkpoint at the end of recovery, if the existing one is no longer enough to restart from. */
public final class RecoveryCheckpointer {
    private final LogFiles files;
    private final BrokerState state;
    private final QueueTable queues;
    private final Retention retention;
    private final Checkpointer checkpointer;

    public RecoveryCheckpointer(
            LogFiles files, BrokerState state, QueueTable queues, Retention retention, Checkpointer checkpointer) {
        this.files = files;
        this.state = state;
        this.queues = queues;
        this.retention = retention;
        this.checkpointer = checkpointer;
    }

    void saveIfNeeded(RecoveryStart start, boolean stateChanged) throws IOException {
        if (state.logStart() < files.firstPosition()) {
            // RocketMQ or an operator has deleted old files. Recording that also saves a checkpoint.
            retention.expireBelow(files.firstPosition());
        } else if (stateChanged || needsNewerCheckpoint(start)) {
            checkpointer.saveAfterRecovery();
        } else if (!start.checkpoint().findings().equals(RecoveryFindings.NOTHING)) {
            checkpointer.dropFindings();
        }
    }

    /**
     * Damage counts as a torn tail only after a checkpoint. So a new store needs a checkpoint before its first message,
     * and an old store before the file with the checkpoint's last record is deleted.
     */
    private boolean needsNewerCheckpoint(RecoveryStart start) {
        long lastRecord = start.checkpoint().dispatchPosition().lastRecordPosition();
        return lastRecord < 0 ? queues.all().isEmpty() : lastRecord < state.logStart();
    }
}
