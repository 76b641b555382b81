package io.keelmq.replication.internal;

import io.keelmq.store.internal.state.FieldCodec;
import java.nio.ByteBuffer;

/**
 * Holds the status that a node reports to the other nodes when they probe it.
 *
 * @param elected whether Ratis has elected the node
 * @param serving whether the node is the leader and serves clients
 * @param complete whether its store is open and has all committed data
 * @param firstIndex the first entry of its Raft log
 * @param servedFrom the first CommitLog offset that other nodes can copy
 * @param servedTo the end of that range; 0 while the store is closed
 * @param problem empty if there is none
 */
record NodeStatus(
        ReplicaState state,
        boolean elected,
        boolean serving,
        boolean complete,
        long firstIndex,
        long servedFrom,
        long servedTo,
        String problem) {
    CommittedState committed() {
        return state.committed();
    }

    boolean couldBeLeader() {
        return complete && problem.isEmpty();
    }

    byte[] encode() {
        FieldCodec out = new FieldCodec();
        state.writeTo(out);
        out.putFlag(elected)
                .putFlag(serving)
                .putFlag(complete)
                .putLong(firstIndex)
                .putLong(servedFrom)
                .putLong(servedTo)
                .putText(problem);
        committed().history().writeTo(out);
        return out.copy(0, out.size());
    }

    static NodeStatus read(ByteBuffer in) {
        ReplicaState state = ReplicaState.read(in);
        boolean elected = FieldCodec.getFlag(in);
        boolean serving = FieldCodec.getFlag(in);
        boolean complete = FieldCodec.getFlag(in);
        long firstIndex = in.getLong();
        long servedFrom = in.getLong();
        long servedTo = in.getLong();
        String problem = FieldCodec.getText(in);
        TermHistory history = in.hasRemaining() ? TermHistory.read(in) : TermHistory.EMPTY; // release 0.1.0 sends none
        return new NodeStatus(
                state.with(history), elected, serving, complete, firstIndex, servedFrom, servedTo, problem);
    }
}
