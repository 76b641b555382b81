package io.keelmq.replication.internal;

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

/** One Ratis server with the group. Any thread. */
final class RatisServer implements Closeable {
    private static final int HAND_OVER_MILLIS = 3000;

    private final RaftServer server;
    private final RaftServer.Division division;
    private final ReplicaStateMachine machine;
    private final FlushRecorder recorder;
    private final LocalRaftClient caller;

    RatisServer(RaftServer server, ReplicaStateMachine machine, FlushRecorder recorder) throws IOException {
        this.recorder = recorder;
        this.server = server;
        this.machine = machine;
        division = server.getDivision(RatisConfig.GROUP);
        caller = new LocalRaftClient(division);
    }

    DivisionInfo info() {
        return division.getInfo();
    }

    boolean isAlive() {
        return info().isAlive() && !server.getLifeCycleState().isClosingOrClosed();
    }

    @Nullable
    Throwable logFailure() {
        return machine.logFailure();
    }

    boolean isLeaderIn(long term) {
        return info().isLeader() && info().getCurrentTerm() == term;
    }

    @Nullable
    String leader() {
        RaftPeerId leader = info().getLeaderId();
        return leader == null ? null : leader.toString();
    }

    RaftLog log() {
        return division.getRaftLog();
    }

    /** Makes the record of how far the Raft log is flushed durable. */
    void flushRecord() {
        machine.recordVote();
        try {
            recorder.flush();
        } catch (IOException e) {
            machine.notifyLogFailed(e, null);
        }
    }

    /** Completes with whether the entry was committed in time and has had its effect. Entries of one thread keep their order. */
    CompletableFuture<Boolean> submit(RaftEntry entry, Duration patience) {
        return caller.call(entry.encode(), RaftClientRequest.writeRequestType())
                .thenApply(reply -> reply.isSuccess()
                        && reply.getMessage().getContent().equals(ReplicaStateMachine.ACCEPTED.getContent()))
                .exceptionally(failure -> false)
                .completeOnTimeout(false, patience.toMillis(), TimeUnit.MILLISECONDS);
    }

    /** Completes with whether this node has applied all that was committed before. */
    CompletableFuture<Boolean> catchUp() {
        return caller.call(PeerQueryHandler.forNothing(), RaftClientRequest.readRequestType())
                .thenApply(RaftClientReply::isSuccess)
                .exceptionally(failure -> false);
    }

    /** With no node it just steps down. It blocks. */
    void handOver(@Nullable String node) throws IOException {
        // Else Ratis waits in vain for news of a node that has the last entry from a snapshot.
        var unused = submit(new RaftEntry.NoOp(), Duration.ofMillis(HAND_OVER_MILLIS));
        require(server.transferLeadership(new TransferLeadershipRequest(
                caller.id,
                server.getId(),
                RatisConfig.GROUP,
                caller.nextCallId(),
                node == null ? null : RaftPeerId.valueOf(node),
                HAND_OVER_MILLIS)));
    }

    /** It blocks until new members have caught up. */
    void setMembers(List<Peer> members) throws IOException {
        require(server.setConfiguration(new SetConfigurationRequest(
                caller.id,
                server.getId(),
                RatisConfig.GROUP,
                caller.nextCallId(),
                members.stream().map(RatisConfig::raftPeerOf).toList())));
    }

    private static void require(RaftClientReply reply) throws IOException {
        if (!reply.isSuccess()) {
            throw new IOException(
                    reply.getException() == null
                            ? "Ratis has refused it"
                            : reply.getException().getMessage());
        }
    }

    /** After a long outage gRPC waits up to two minutes between attempts, and votes cannot be asked for meanwhile. */
    void reconnect(String node) {
        // Closing the old connection may take seconds.
        Thread closing = new Thread(
                () -> server.getServerRpc()
                        .handleException(RaftPeerId.valueOf(node), new IOException("it answers again"), true),
                "keel-reconnect");
        closing.setDaemon(true);
        closing.start();
    }

    @Override
    public void close() throws IOException {
        machine.abandon();
        try (recorder;
                server) {
            stopEviction();
        }
    }

    /**
     * Ratis 3.2.2 waits for the thread that trims its cache while it holds the lock that this thread needs. A new term wakes the
     * thread, so that would hang a leader that has just handed over.
     */
    private void stopEviction() throws IOException {
        try {
            Field eviction = SegmentedRaftLog.class.getDeclaredField("cacheEviction");
            eviction.setAccessible(true);
            ((AwaitToRun) eviction.get(log())).close();
        } catch (ReflectiveOperationException e) {
            throw new IOException("this version of Ratis has another cache", e);
        }
    }
}
