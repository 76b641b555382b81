package io.keelmq.replication.internal;

import io.keelmq.store.internal.state.FieldCodec;
import java.nio.ByteBuffer;

/**
 * Describes one node's progress: the state it has applied, and how much of the CommitLog it has.
 *
 * @param logEnd the local CommitLog has replicated bytes up to this offset, which may be before or after the commit
 *     position
 */
record ReplicaState(CommittedState committed, long logEnd) {
    static final ReplicaState NOTHING = new ReplicaState(CommittedState.NOTHING, 0);

    boolean isBehindCommitPosition() {
        return logEnd < committed.commitPosition();
    }

    /** Whether the store has data from a standalone broker, with which this node could only start a new replica set. */
    boolean hasStandaloneData() {
        return logEnd > 0 && !committed.identity().exists();
    }

    /** Whether this node has data that does not belong to the given replica set. */
    boolean isForeignTo(ClusterIdentity replicaSet, String node) {
        if (hasStandaloneData()) {
            return replicaSet.exists() && !(replicaSet.node().equals(node) && replicaSet.initialLogEnd() == logEnd);
        }
        return replicaSet.exists() && committed.identity().exists() && !replicaSet.equals(committed.identity());
    }

    ReplicaState with(TermHistory history) {
        return new ReplicaState(committed.with(history), logEnd);
    }

    void writeTo(FieldCodec out) {
        committed.writeTo(out);
        out.putLong(logEnd);
    }

    static ReplicaState read(ByteBuffer in) {
        return new ReplicaState(CommittedState.read(in), in.getLong());
    }
}
