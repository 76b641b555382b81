package io.keelmq.replication.internal;

import io.keelmq.store.internal.state.FieldCodec;
import java.nio.ByteBuffer;

/**
 * How a group began. It tells the group's data from any other.
 *
 * @param end of the log that the first leader brought along
 */
record ClusterIdentity(long id, String node, int fileBytes, long end) {
    static final ClusterIdentity NONE = new ClusterIdentity(0, "", 0, 0);

    boolean exists() {
        return id != 0;
    }

    void writeTo(FieldCodec out) {
        out.putLong(id).putText(node).putInt(fileBytes).putLong(end);
    }

    static ClusterIdentity read(ByteBuffer in) {
        return new ClusterIdentity(in.getLong(), FieldCodec.getText(in), in.getInt(), in.getLong());
    }
}
