package io.keelmq.replication.internal;

import io.keelmq.core.internal.cluster.Peer;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;

/** Sends requests to the other nodes. Thread-safe; calls block. */
interface PeerClient extends Closeable {
    /** Returns the response of the node's {@link PeerQueryHandler}. */
    ByteBuffer query(Peer peer, byte[] query) throws IOException;

    /** Makes the leader commit a no-op entry, and returns once the leader has applied it. */
    void commitNoOp(Peer leader) throws IOException;
}
