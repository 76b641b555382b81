package io.keelmq.replication.internal;

import io.keelmq.core.internal.cluster.Peer;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Configures a broker as a node of a replica set.
 *
 * @param peers the initial members; once the replica set has formed, the members come from the Raft log
 * @param maxLogBytes how much of the Raft log is kept for a node that is down
 * @param tls null for plain connections
 */
public record ReplicaSetConfig(
        String node,
        List<Peer> peers,
        InetSocketAddress listen,
        long maxLogBytes,
        @Nullable TlsFiles tls) {
    /**
     * The PEM files for mutual TLS. Peers' certificates must be in {@code authorities} or issued by one there; if that
     * is null, they must equal this node's.
     */
    public record TlsFiles(
            Path certificate, Path key, @Nullable Path authorities) {}
}
