package io.keelmq.replication.internal;

import io.keelmq.store.internal.state.FieldCodec;
import java.nio.ByteBuffer;
import java.util.List;

/**
 * Identifies one period in which a leader's store accepts writes. A Raft term has several if the store is reopened.
 *
 * @param addresses the leader's client address for each listener
 */
record LeaderEpoch(long id, String node, long term, List<String> addresses) {
    static final LeaderEpoch NONE = new LeaderEpoch(0, "", 0, List.of());

    void writeTo(FieldCodec out) {
        out.putLong(id).putText(node).putLong(term).putList(addresses, FieldCodec::putText);
    }

    static LeaderEpoch read(ByteBuffer in) {
        return new LeaderEpoch(
                in.getLong(), FieldCodec.getText(in), in.getLong(), FieldCodec.getList(in, FieldCodec::getText));
    }
}
