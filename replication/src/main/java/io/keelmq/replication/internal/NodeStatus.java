package io.keelmq.replication.internal;

import io.keelmq.store.internal.state.FieldCodec;
import java.nio.ByteBuffer;

/**
 * What a node says of itself.
 *
 * @param elected whether Ratis has it as the leader
 * @param whole whether its store is open and has all that is agreed
 * @param firstIndex of its Raft log
 * @param servedFrom the start of the CommitLog that it can hand out
 * @param servedTo the end of that; 0 while its store is closed
 * @param problem empty for none
 */
record NodeStatus(
        ReplicaState holding,
        boolean elected,
        boolean leads,
        boolean whole,
        long firstIndex,
        long servedFrom,
        long servedTo,
        String problem) {
    CommittedState agreed() {
        return holding.agreed();
    }

    boolean couldLead() {
        return whole && problem.isEmpty();
    }

    byte[] encode() {
        FieldCodec out = new FieldCodec();
        holding.writeTo(out);
        out.putFlag(elected)
                .putFlag(leads)
                .putFlag(whole)
                .putLong(firstIndex)
                .putLong(servedFrom)
                .putLong(servedTo)
                .putText(problem);
        agreed().history().writeTo(out);
        return out.copy(0, out.size());
    }

    static NodeStatus read(ByteBuffer in) {
        ReplicaState holding = ReplicaState.read(in);
        boolean elected = FieldCodec.getFlag(in);
        boolean leads = FieldCodec.getFlag(in);
        boolean whole = FieldCodec.getFlag(in);
        long firstIndex = in.getLong();
        long servedFrom = in.getLong();
        long servedTo = in.getLong();
        String problem = FieldCodec.getText(in);
        TermHistory history = in.hasRemaining() ? TermHistory.read(in) : TermHistory.EMPTY; // an older node sends none
        return new NodeStatus(holding.with(history), elected, leads, whole, firstIndex, servedFrom, servedTo, problem);
    }
}
