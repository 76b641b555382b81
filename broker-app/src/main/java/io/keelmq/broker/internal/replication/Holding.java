package io.keelmq.broker.internal.replication;

import io.keelmq.store.internal.state.Fields;
import java.nio.ByteBuffer;

/** How far a node is. Its CommitLog has the group's bytes up to {@code end}, which may lie before or behind the agreed end. */
record Holding(Agreed agreed, long end) {
    static final Holding NOTHING = new Holding(Agreed.NOTHING, 0);

    boolean isLacking() {
        return end < agreed.end();
    }

    /** Whether it has data of its own, with which it would found a group. */
    boolean bringsData() {
        return end > 0 && !agreed.founding().exists();
    }

    /** Whether this node's data is something else than that group's. */
    boolean isForeignTo(Founding group, String node) {
        if (bringsData()) {
            return group.exists() && !(group.node().equals(node) && group.end() == end);
        }
        return group.exists() && agreed.founding().exists() && !group.equals(agreed.founding());
    }

    Holding with(TermHistory history) {
        return new Holding(agreed.with(history), end);
    }

    void writeTo(Fields out) {
        agreed.writeTo(out);
        out.putLong(end);
    }

    static Holding read(ByteBuffer in) {
        return new Holding(Agreed.read(in), in.getLong());
    }
}
