package io.keelmq.replication.internal;

import io.keelmq.core.internal.cluster.Peer;
import java.io.Closeable;
import java.io.IOException;
import java.lang.reflect.Field;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.ratis.protocol.RaftClientReply;
import org.apache.ratis.protocol.RaftClientRequest;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.protocol.SetConfigurationRequest;
import org.apache.ratis.protocol.TransferLeadershipRequest;
import org.apache.ratis.server.DivisionInfo;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.raftlog.RaftLog;
import org.apache.ratis.server.raftlog.segmented.SegmentedRaftLog;
import org.apache.ratis.util.AwaitToRun;
import org.jspecify.annotations.Nullable;

/** Wraps one running Ratis server that is a member of the replica set. Thread-safe. */
final class RatisServer implements ConsensusLog, Closeable {
    private static final int TRANSFER_MILLIS = 3000;
    private static final int DROP_MILLIS = 50;

    private final RaftServer server;
    private final RaftServer.Division division;
    private final ReplicaStateMachine stateMachine;
    private final FlushRecorder recorder;
    private final LocalRaftClient localClient;

    RatisServer(RaftServer server, ReplicaStateMachine stateMachine, FlushRecorder recorder) throws IOException {
        this.recorder = recorder;
        this.server = server;
        this.stateMachine = stateMachine;
        division = server.getDivision(RatisConfig.GROUP);
        localClient = new LocalRaftClient(division);
    }

    DivisionInfo info() {
        return division.getInfo();
    }

    boolean isAlive() {
        return info().isAlive() && !server.getLifeCycleState().isClosingOrClosed();
    }

    @Nullable
    Throwable logFailure() {
        return stateMachine.logFailure();
    }

    @Override
    public long term() {
        return info().getCurrentTerm();
    }

    @Override
    public boolean isLeader() {
        return info().isLeader() && logFailure() == null;
    }

    @Override
    public boolean isLeaderReady() {
        return info().isLeaderReady();
    }

    @Nullable
    String leader() {
        RaftPeerId leader = info().getLeaderId();
        return leader == null ? null : leader.toString();
    }

    RaftLog log() {
        return division.getRaftLog();
    }

    /** Flushes the {@link FlushRecord} to disk. */
    void flushRecord() {
        stateMachine.recordVote();
        try {
            recorder.flush();
        } catch (IOException e) {
            stateMachine.notifyLogFailed(e, null);
        }
    }

    @Override
    public CompletableFuture<Boolean> submit(RaftEntry entry, Duration timeout) {
        return localClient
                .call(entry.encode(), RaftClientRequest.writeRequestType())
                .thenApply(reply -> reply.isSuccess()
                        && reply.getMessage().getContent().equals(ReplicaStateMachine.ACCEPTED.getContent()))
                .exceptionally(failure -> false)
                .completeOnTimeout(false, timeout.toMillis(), TimeUnit.MILLISECONDS);
    }

    /**
     * Completes with true once this node has applied all entries committed before the call, or with false on failure.
     */
    CompletableFuture<Boolean> catchUp() {
        return localClient
                .call(PeerQueryHandler.pingQuery(), RaftClientRequest.readRequestType())
                .thenApply(RaftClientReply::isSuccess)
                .exceptionally(failure -> false);
    }

    @Override
    public void transferLeadership(@Nullable String node) throws IOException {
        // If the successor got the last entry from a snapshot, Ratis learns its match index only from a new entry.
        var unused = submit(new RaftEntry.NoOp(), Duration.ofMillis(TRANSFER_MILLIS));
        require(server.transferLeadership(new TransferLeadershipRequest(
                localClient.id,
                server.getId(),
                RatisConfig.GROUP,
                localClient.nextCallId(),
                node == null ? null : RaftPeerId.valueOf(node),
                TRANSFER_MILLIS)));
    }

    /** Blocks until new members have caught up. */
    void setMembers(List<Peer> members) throws IOException {
        require(server.setConfiguration(new SetConfigurationRequest(
                localClient.id,
                server.getId(),
                RatisConfig.GROUP,
                localClient.nextCallId(),
                members.stream().map(RatisConfig::raftPeerOf).toList())));
    }

    private static void require(RaftClientReply reply) throws IOException {
        if (!reply.isSuccess()) {
            throw new IOException(
                    reply.getException() == null
                            ? "Ratis rejected the request"
                            : reply.getException().getMessage());
        }
    }

    /**
     * Replaces the connection to a node. After a long outage gRPC backs off for up to two minutes, which would delay
     * elections.
     */
    void reconnect(String node) {
        var unused = dropConnection(node);
    }

    /** Returns the thread that closes the connection, which may take seconds. */
    private Thread dropConnection(String node) {
        Thread closing = new Thread(
                () -> server.getServerRpc()
                        .handleException(
                                RaftPeerId.valueOf(node), new IOException("the connection is no longer wanted"), true),
                "keel-raft-reconnect");
        closing.setDaemon(true);
        closing.start();
        return closing;
    }

    @Override
    public void close() throws IOException {
        stateMachine.abandon();
        try (recorder;
                server) {
            stopEviction();
            division.close();
            dropConnections();
        }
    }

    /**
     * Ratis would wait 3 s for each connection that has a stream open, as one to a silent node has. They need not hold
     * up the next server.
     */
    private void dropConnections() {
        List<Thread> closing = division.getRaftConf().getCurrentPeers().stream()
                .filter(peer -> !peer.getId().equals(server.getId()))
                .map(peer -> dropConnection(peer.getId().toString()))
                .toList();
        try {
            for (Thread thread : closing) {
                thread.join(DROP_MILLIS);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /**
     * Avoids a deadlock in Ratis 3.3.0, whose close waits for the cache eviction thread while holding the lock that
     * this thread needs. A new term wakes that thread, so a leader would hang just after a leadership transfer.
     */
    private void stopEviction() throws IOException {
        try {
            Field eviction = SegmentedRaftLog.class.getDeclaredField("cacheEviction");
            eviction.setAccessible(true);
            ((AwaitToRun) eviction.get(log())).close();
        } catch (ReflectiveOperationException e) {
            throw new IOException("this version of Ratis has no cacheEviction field", e);
        }
    }
}
