package io.keelmq.replication.internal;

import io.keelmq.store.internal.state.FieldCodec;
import java.nio.ByteBuffer;

/** How far a node is. Its CommitLog has the group's bytes up to {@code end}, which may lie before or behind the agreed end. */
record ReplicaState(CommittedState agreed, long end) {
    static final ReplicaState NOTHING = new ReplicaState(CommittedState.NOTHING, 0);

    boolean isLacking() {
        return end < agreed.end();
    }

    /** Whether it has data of its own, with which it would found a group. */
    boolean bringsData() {
        return end > 0 && !agreed.founding().exists();
    }

    /** Whether this node's data is something else than that group's. */
    boolean isForeignTo(ClusterIdentity group, String node) {
        if (bringsData()) {
            return group.exists() && !(group.node().equals(node) && group.end() == end);
        }
        return group.exists() && agreed.founding().exists() && !group.equals(agreed.founding());
    }

    ReplicaState with(TermHistory history) {
        return new ReplicaState(agreed.with(history), end);
    }

    void writeTo(FieldCodec out) {
        agreed.writeTo(out);
        out.putLong(end);
    }

    static ReplicaState read(ByteBuffer in) {
        return new ReplicaState(CommittedState.read(in), in.getLong());
    }
}
