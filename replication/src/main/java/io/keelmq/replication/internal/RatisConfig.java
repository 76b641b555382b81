package io.keelmq.replication.internal;

import io.keelmq.core.internal.cluster.Peer;
import io.netty.util.NetUtil;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import org.apache.ratis.RaftConfigKeys;
import org.apache.ratis.client.RaftClientConfigKeys;
import org.apache.ratis.conf.RaftProperties;
import org.apache.ratis.grpc.GrpcConfigKeys;
import org.apache.ratis.protocol.Message;
import org.apache.ratis.protocol.RaftGroup;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.server.RaftServerConfigKeys;
import org.apache.ratis.thirdparty.com.google.protobuf.UnsafeByteOperations;
import org.apache.ratis.util.SizeInBytes;
import org.apache.ratis.util.TimeDuration;

/** Builds the configuration of Ratis's servers and clients, and converts between our types and Ratis's. */
final class RatisConfig {
    /**
     * All replica sets use the same Raft group id, so that a new node can query any peer. {@link ClusterIdentity}
     * distinguishes them.
     */
    static final RaftGroupId GROUP = RaftGroupId.valueOf(UUID.fromString("4b65656c-4d51-4000-8000-000000000001"));

    /** Ratis keeps two segments on the heap, which every young collection has to copy. */
    private static final int SEGMENT_BYTES = 4 << 20;

    /** The largest record that a 16 MiB frame can produce, plus headroom. */
    private static final int ENTRY_BYTES = 17 << 20;

    private RatisConfig() {}

    static RaftProperties forClient(Duration timeout) {
        RaftProperties properties = new RaftProperties();
        GrpcConfigKeys.setMessageSizeMax(properties, SizeInBytes.valueOf(ENTRY_BYTES + (2L << 20)));
        RaftClientConfigKeys.Rpc.setRequestTimeout(properties, millis(timeout.toMillis()));
        return properties;
    }

    static RaftProperties forServer(InetSocketAddress listen, Path folder) {
        RaftProperties properties = forClient(Duration.ofSeconds(3));
        GrpcConfigKeys.Server.setHost(properties, NetUtil.toAddressString(listen.getAddress()));
        GrpcConfigKeys.Server.setPort(properties, listen.getPort());
        GrpcConfigKeys.setFlowControlWindow(properties, SizeInBytes.valueOf(4 << 20));
        RaftServerConfigKeys.setStorageDir(properties, List.of(folder.toFile()));
        RaftConfigKeys.Rpc.setType(properties, new GrpcTransport());
        setTimes(properties);
        setLog(properties);
        RaftServerConfigKeys.Read.setOption(properties, RaftServerConfigKeys.Read.Option.LINEARIZABLE);
        RaftServerConfigKeys.LeaderElection.setMemberMajorityAdd(properties, true);
        return properties;
    }

    private static void setTimes(RaftProperties properties) {
        // A follower looks once per timeout, so it notices a silent leader after one to two of them.
        RaftServerConfigKeys.Rpc.setTimeoutMin(properties, millis(500));
        RaftServerConfigKeys.Rpc.setTimeoutMax(properties, millis(700));
        RaftServerConfigKeys.LeaderElection.setLeaderStepDownWaitTime(properties, millis(1000));
        RaftServerConfigKeys.setCloseThreshold(
                properties, millis(Duration.ofDays(365).toMillis())); // do not shut down after a long JVM pause
        RaftServerConfigKeys.setStagingTimeout(properties, millis(15_000));
        RaftServerConfigKeys.RetryCache.setExpiryTime(properties, millis(1000)); // no entry is ever submitted twice
        RaftServerConfigKeys.Read.setTimeout(properties, millis(1000));
        RaftServerConfigKeys.Log.Appender.setWaitTimeMin(properties, TimeDuration.ZERO);
        RaftServerConfigKeys.Log.Appender.setRetryPolicy(properties, "1ms,10, 300ms,1000000000");
    }

    /** Keeps Ratis's buffers small enough for the default heap, also while a follower catches up. */
    private static void setLog(RaftProperties properties) {
        RaftServerConfigKeys.Log.setSegmentSizeMax(properties, SizeInBytes.valueOf(SEGMENT_BYTES));
        // Preallocated zeros reach the disk with the next fsync, so more would double the bytes written.
        RaftServerConfigKeys.Log.setPreallocatedSize(properties, SizeInBytes.valueOf(32 << 10));
        RaftServerConfigKeys.Log.setSegmentCacheNumMax(properties, 1);
        RaftServerConfigKeys.Log.setSegmentCacheSizeMax(properties, SizeInBytes.valueOf(2L * SEGMENT_BYTES));
        RaftServerConfigKeys.Log.setQueueByteLimit(properties, SizeInBytes.valueOf(ENTRY_BYTES + (1L << 20)));
        RaftServerConfigKeys.Log.setWriteBufferSize(properties, SizeInBytes.valueOf(ENTRY_BYTES + 8L));
        RaftServerConfigKeys.Log.Appender.setBufferByteLimit(properties, SizeInBytes.valueOf(ENTRY_BYTES));
        RaftServerConfigKeys.Log.Appender.setBufferElementLimit(properties, 16);
        GrpcConfigKeys.Server.setLeaderOutstandingAppendsMax(properties, 4);
        RaftServerConfigKeys.Log.setLogMetadataEnabled(
                properties, false); // it would cost a second fsync for each entry
        // Ratis's queue of composed appends can be overtaken by a second stream, and one failure fails all later ones.
        RaftServerConfigKeys.Log.setAppendEntriesComposeEnabled(properties, false);
        RaftServerConfigKeys.Log.setPurgeGap(properties, 1);
        RaftServerConfigKeys.Log.Appender.setInstallSnapshotEnabled(properties, false);
        RaftServerConfigKeys.Snapshot.setAutoTriggerEnabled(properties, false);
    }

    private static TimeDuration millis(long count) {
        return TimeDuration.valueOf(count, TimeUnit.MILLISECONDS);
    }

    static RaftPeer raftPeerOf(Peer peer) {
        return RaftPeer.newBuilder()
                .setId(peer.id())
                .setAddress(PeerNameResolver.targetOf(peer))
                .build();
    }

    static Peer peerOf(String id, String address) {
        return new Peer(id, PeerNameResolver.endpointOf(address));
    }

    static RaftGroup groupOf(List<Peer> peers) {
        return RaftGroup.valueOf(
                GROUP, peers.stream().map(RatisConfig::raftPeerOf).toList());
    }

    /** Wraps the array without copying it. */
    static Message message(byte[] content) {
        return Message.valueOf(UnsafeByteOperations.unsafeWrap(content));
    }
}
