package io.keelmq.broker.internal.settings;

import io.keelmq.broker.internal.config.Listeners;
import io.keelmq.broker.internal.config.SecurityConfig;
import io.keelmq.common.internal.net.Endpoint;
import io.keelmq.common.internal.tls.TlsContexts;
import io.keelmq.core.internal.cluster.Peer;
import io.keelmq.replication.internal.ReplicaSetConfig;
import io.keelmq.transport.internal.CertificateConfig;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Declares and validates the {@code raft*} settings, which make the broker a node of a replica set. */
record ReplicationSettings(SettingValues values, Path installation, ValidationReport report) {
    static final SettingSection SECTION = new SettingSection("Replication");
    private static final Setting<String> NODE = SECTION.add(
            "raftNodeId",
            new ValueType.Name(),
            null,
            "This node's id in `raftPeers`. Unset, the broker is not replicated.");
    private static final Setting<List<Peer>> PEERS = SECTION.add(
            "raftPeers",
            new PeerListType(),
            null,
            "The nodes of the replica set, including this one. Once it has formed, `bin/admin.sh cluster` changes its members.");
    private static final Setting<Integer> PORT = SECTION.add(
            "raftListenPort",
            new ValueType.WholeNumber(1, 65_535),
            null,
            "The Raft port to bind, if NAT makes it differ. Unset, this node's port in `raftPeers`.");
    private static final Setting<Long> LOG_BYTES = SECTION.add(
            "raftMaxLogBytes",
            new ValueType.Size(1 << 20, 1L << 40),
            512L << 20,
            "How much of the Raft log is kept for a node that is down. A node that is further behind copies the CommitLog instead.");
    private static final Setting<Path> TRUSTED_CERTIFICATES = SECTION.add(
            "raftTrustCertPath",
            new ValueType.File(),
            null,
            "With TLS, the other nodes' certificates, or a CA that issues no others, in PEM. Unset, all nodes need the same certificate.");

    @Nullable
    ReplicaSetConfig replicaSet(Listeners listeners, SecurityConfig security) {
        String node = values.given(NODE).map(id -> id.toLowerCase(Locale.ROOT)).orElse(null);
        List<Peer> peers = values.given(PEERS).orElse(List.of());
        if (node == null && peers.isEmpty()) {
            return null;
        }
        Peer own =
                peers.stream().filter(peer -> peer.id().equals(node)).findAny().orElse(null);
        if (node == null || own == null) {
            report.error(
                    node == null
                            ? values.describe(PEERS) + " needs " + NODE.key()
                            : values.describe(NODE) + " is " + node + ", but " + PEERS.key() + " has no such node");
            return null;
        }
        if (peers.size() < 3) {
            report.warn(values.describe(PEERS)
                    + " has fewer than three nodes, so the replica set stops when any node does");
        }
        if (listeners.bindAddress().isLoopbackAddress()
                && !peers.stream().allMatch(peer -> resolvesToLoopback(peer.address()))) {
            report.error(values.describe(PEERS)
                    + " names other machines, which could not reach a broker on the loopback. Set bindAddress");
        }
        InetAddress address = NameServerSettings.isLoopback(own.address())
                ? new InetSocketAddress(own.address().host(), 0).getAddress()
                : listeners.bindAddress();
        if (address == null) {
            report.error(values.describe(PEERS) + " has " + own.address().host() + ", which is not an address");
            return null;
        }
        if (ReplicationSettings.class.getResource("/org/apache/ratis/grpc/GrpcFactory.class") == null) {
            report.error(values.describe(NODE) + " is set, but ratis-grpc and ratis-server are not on the class path");
        }
        return new ReplicaSetConfig(
                node,
                peers,
                new InetSocketAddress(
                        address, values.given(PORT).orElse(own.address().port())),
                values.get(LOG_BYTES),
                tlsFiles(security, address));
    }

    private static boolean resolvesToLoopback(Endpoint peer) {
        InetAddress address = new InetSocketAddress(peer.host(), 0).getAddress();
        return address == null ? NameServerSettings.isLoopback(peer) : address.isLoopbackAddress();
    }

    private ReplicaSetConfig.@Nullable TlsFiles tlsFiles(SecurityConfig security, InetAddress address) {
        CertificateConfig own = security.certificate();
        if (own == null) {
            String state = values.describe(NODE)
                    + " is set without TLS, so anyone who reaches its Raft port can read and change all data. Set tls.server.certPath";
            if (values.given(TRUSTED_CERTIFICATES).isPresent()) {
                report.error(values.describe(TRUSTED_CERTIFICATES) + " needs tls.server.certPath");
            } else if (!address.isLoopbackAddress() && !values.get(SecuritySettings.ALLOW_UNAUTHENTICATED)) {
                report.error(state + " or, on a network that you trust, " + SecuritySettings.ALLOW_UNAUTHENTICATED.key()
                        + "=true");
            } else if (security.users() != null) {
                report.warn(state);
            }
            return null;
        }
        Path authorities =
                values.given(TRUSTED_CERTIFICATES).map(installation::resolve).orElse(null);
        try {
            if (authorities != null) {
                TlsContexts.certificatesIn(authorities);
            }
        } catch (IOException e) {
            report.error(values.describe(TRUSTED_CERTIFICATES) + " is set, but " + e.getMessage());
        }
        return new ReplicaSetConfig.TlsFiles(own.file(), own.keyFile(), authorities);
    }
}
