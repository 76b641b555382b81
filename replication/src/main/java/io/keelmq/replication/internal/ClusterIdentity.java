package io.keelmq.replication.internal;

import io.keelmq.store.internal.state.FieldCodec;
import java.nio.ByteBuffer;

/**
 * Identifies a replica set, so that a node can tell this set's data from any other. The first leader creates it.
 *
 * @param node the first leader
 * @param initialLogEnd the end of the CommitLog that the first leader already had
 */
record ClusterIdentity(long id, String node, int fileBytes, long initialLogEnd) {
    static final ClusterIdentity NONE = new ClusterIdentity(0, "", 0, 0);

    boolean exists() {
        return id != 0;
    }

    void writeTo(FieldCodec out) {
        out.putLong(id).putText(node).putInt(fileBytes).putLong(initialLogEnd);
    }

    static ClusterIdentity read(ByteBuffer in) {
        return new ClusterIdentity(in.getLong(), FieldCodec.getText(in), in.getInt(), in.getLong());
    }
}
