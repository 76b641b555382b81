package io.keelmq.broker.internal.settings;

import io.keelmq.broker.internal.Listeners;
import io.keelmq.broker.internal.security.SecurityConfig;
import io.keelmq.common.internal.net.Endpoint;
import io.keelmq.common.internal.tls.Contexts;
import io.keelmq.replication.internal.Peer;
import io.keelmq.replication.internal.ReplicaSetConfig;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The settings of a member of a replicated group. */
record ReplicationSettings(SettingValues values, Path installation, ValidationReport findings) {
    static final SettingSection SECTION = new SettingSection("Replication");
    private static final Setting<String> NODE = SECTION.add(
            "raftNodeId", new ValueType.Name(), null, "This node's id in `raftPeers`. Unset, the broker stands alone.");
    private static final Setting<List<Peer>> PEERS = SECTION.add(
            "raftPeers",
            new PeerListType(),
            null,
            "The group's nodes, this one among them. Once the group has formed, `bin/admin.sh cluster` changes its members.");
    private static final Setting<Integer> PORT = SECTION.add(
            "raftListenPort",
            new ValueType.WholeNumber(1, 65_535),
            null,
            "Where it listens for the others, behind NAT. Unset, its port in `raftPeers`.");
    private static final Setting<Long> LOG_BYTES = SECTION.add(
            "raftMaxLogBytes",
            new ValueType.Size(1 << 20, 1L << 40),
            512L << 20,
            "How much of the Raft log is kept for a node that is away. Beyond that, it copies from the CommitLog.");
    private static final Setting<Path> AUTHORITIES = SECTION.add(
            "raftTrustCertPath",
            new ValueType.File(),
            null,
            "With TLS, the other nodes' certificates, or an authority that issues no others, in PEM. Unset, all nodes need the same certificate.");

    @Nullable
    ReplicaSetConfig group(Listeners listeners, SecurityConfig security) {
        String node = values.given(NODE).map(id -> id.toLowerCase(Locale.ROOT)).orElse(null);
        List<Peer> peers = values.given(PEERS).orElse(List.of());
        if (node == null && peers.isEmpty()) {
            return null;
        }
        Peer own =
                peers.stream().filter(peer -> peer.id().equals(node)).findAny().orElse(null);
        if (node == null || own == null) {
            findings.error(
                    node == null
                            ? values.about(PEERS) + " needs " + NODE.key()
                            : values.about(NODE) + " is " + node + ", but " + PEERS.key() + " has no such node");
            return null;
        }
        if (peers.size() < 3) {
            findings.warn(
                    values.about(PEERS) + " has fewer than three nodes, so the group stops when any of them does");
        }
        if (listeners.bindAddress().isLoopbackAddress()
                && !peers.stream().allMatch(peer -> resolvesToLoopback(peer.address()))) {
            findings.error(values.about(PEERS)
                    + " names other machines, which could not reach a broker on the loopback. Set bindAddress");
        }
        InetAddress address = NameServerSettings.isLoopback(own.address())
                ? new InetSocketAddress(own.address().host(), 0).getAddress()
                : listeners.bindAddress();
        if (address == null) {
            findings.error(values.about(PEERS) + " has " + own.address().host() + ", which is not an address");
            return null;
        }
        if (ReplicationSettings.class.getResource("/org/apache/ratis/grpc/GrpcFactory.class") == null) {
            findings.error(values.about(NODE)
                    + " is set, but ratis-grpc, ratis-server and ratis-metrics-default are not on the class path");
        }
        return new ReplicaSetConfig(
                node,
                peers,
                new InetSocketAddress(
                        address, values.given(PORT).orElse(own.address().port())),
                values.get(LOG_BYTES),
                trust(security, address));
    }

    private static boolean resolvesToLoopback(Endpoint peer) {
        InetAddress address = new InetSocketAddress(peer.host(), 0).getAddress();
        return address == null ? NameServerSettings.isLoopback(peer) : address.isLoopbackAddress();
    }

    private ReplicaSetConfig.@Nullable TlsFiles trust(SecurityConfig security, InetAddress address) {
        SecurityConfig.Certificate own = security.certificate();
        if (own == null) {
            String state = values.about(NODE)
                    + " is set without TLS, so whoever reaches its port for the other nodes can read and change all data. Set tls.server.certPath";
            if (values.given(AUTHORITIES).isPresent()) {
                findings.error(values.about(AUTHORITIES) + " needs tls.server.certPath");
            } else if (!address.isLoopbackAddress() && !values.get(SecuritySettings.OPEN)) {
                findings.error(state + " or, on a network that you trust, " + SecuritySettings.OPEN.key() + "=true");
            } else if (security.users() != null) {
                findings.warn(state);
            }
            return null;
        }
        Path authorities = values.given(AUTHORITIES).map(installation::resolve).orElse(null);
        try {
            if (authorities != null) {
                Contexts.certificatesIn(authorities);
            }
        } catch (IOException e) {
            findings.error(values.about(AUTHORITIES) + " is set, but " + e.getMessage());
        }
        return new ReplicaSetConfig.TlsFiles(own.file(), own.keyFile(), authorities);
    }
}
