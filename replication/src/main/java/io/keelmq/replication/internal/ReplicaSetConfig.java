package io.keelmq.replication.internal;

import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What makes a broker a member of a group.
 *
 * @param peers count until the group has formed; from then on its members are in its log
 * @param maxLogBytes how much of the Raft log is kept for a node that is away
 * @param tls null for plain connections
 */
public record ReplicaSetConfig(
        String node,
        List<Peer> peers,
        InetSocketAddress listen,
        long maxLogBytes,
        @Nullable TlsFiles tls) {
    /** A node shows its certificate, and accepts those that are among the {@code authorities} or issued by one. With none, only its own. */
    public record TlsFiles(
            Path certificate, Path key, @Nullable Path authorities) {}
}
