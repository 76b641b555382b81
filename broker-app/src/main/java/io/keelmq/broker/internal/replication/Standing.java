package io.keelmq.broker.internal.replication;

import io.keelmq.store.internal.state.Fields;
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
record Standing(
        Holding holding,
        boolean elected,
        boolean leads,
        boolean whole,
        long firstIndex,
        long servedFrom,
        long servedTo,
        String problem) {
    Agreed agreed() {
        return holding.agreed();
    }

    boolean couldLead() {
        return whole && problem.isEmpty();
    }

    byte[] encode() {
        Fields out = new Fields();
        holding.writeTo(out);
        out.putFlag(elected)
                .putFlag(leads)
                .putFlag(whole)
                .putLong(firstIndex)
                .putLong(servedFrom)
                .putLong(servedTo)
                .putText(problem);
        return out.copy(0, out.size());
    }

    static Standing read(ByteBuffer in) {
        return new Standing(
                Holding.read(in),
                Fields.getFlag(in),
                Fields.getFlag(in),
                Fields.getFlag(in),
                in.getLong(),
                in.getLong(),
                in.getLong(),
                Fields.getText(in));
    }
}
