package io.keelmq.broker.internal.replication;

import java.io.Closeable;
import java.io.IOException;
import java.lang.reflect.Field;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.ratis.protocol.ClientId;
import org.apache.ratis.protocol.RaftClientAsynchronousProtocol;
import org.apache.ratis.protocol.RaftClientReply;
import org.apache.ratis.protocol.RaftClientRequest;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.protocol.SetConfigurationRequest;
import org.apache.ratis.protocol.TransferLeadershipRequest;
import org.apache.ratis.server.DivisionInfo;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.protocol.TermIndex;
import org.apache.ratis.server.raftlog.RaftLog;
import org.apache.ratis.server.raftlog.segmented.SegmentedRaftLog;
import org.apache.ratis.util.AwaitToRun;
import org.jspecify.annotations.Nullable;

/** One Ratis server with the group. Any thread. */
final class Consensus implements Closeable {
    private static final int HAND_OVER_MILLIS = 3000;

    private final RaftServer server;
    private final RaftServer.Division division;
    private final Machine machine;
    private final ClientId client = ClientId.randomId();
    private final AtomicLong calls = new AtomicLong();

    Consensus(RaftServer server, Machine machine) throws IOException {
        this.server = server;
        this.machine = machine;
        division = server.getDivision(RatisSettings.GROUP);
    }

    DivisionInfo info() {
        return division.getInfo();
    }

    boolean isAlive() {
        return info().isAlive() && !server.getLifeCycleState().isClosingOrClosed();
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

    boolean logEndsBefore(long index) {
        TermIndex last = log().getLastEntryTermIndex();
        return last != null && last.getIndex() < index;
    }

    /** Completes with whether the entry was committed in time and has had its effect. Entries of one thread keep their order. */
    CompletableFuture<Boolean> submit(Entry entry, Duration patience) {
        return call(entry.encode(), RaftClientRequest.writeRequestType())
                .thenApply(reply ->
                        reply.isSuccess() && reply.getMessage().getContent().equals(Machine.ACCEPTED.getContent()))
                .exceptionally(failure -> false)
                .completeOnTimeout(false, patience.toMillis(), TimeUnit.MILLISECONDS);
    }

    /** Completes with whether this node has applied all that was committed before. */
    CompletableFuture<Boolean> catchUp() {
        return call(Answers.forNothing(), RaftClientRequest.readRequestType())
                .thenApply(RaftClientReply::isSuccess)
                .exceptionally(failure -> false);
    }

    CompletableFuture<RaftClientReply> call(byte[] content, RaftClientRequest.Type type) {
        try {
            // The server would hand it to a pool of threads, where a later one may overtake it.
            return ((RaftClientAsynchronousProtocol) division)
                    .submitClientRequestAsync(RaftClientRequest.newBuilder()
                            .setClientId(client)
                            .setServerId(server.getId())
                            .setGroupId(RatisSettings.GROUP)
                            .setCallId(calls.incrementAndGet())
                            .setMessage(RatisSettings.message(content))
                            .setType(type)
                            .build());
        } catch (IOException | RuntimeException e) {
            return CompletableFuture.failedFuture(e);
        }
    }

    /** With no node it just steps down. It blocks. */
    void handOver(@Nullable String node) throws IOException {
        // Else Ratis waits in vain for news of a node that has the last entry from a snapshot.
        var unused = submit(new Entry.Mark(), Duration.ofMillis(HAND_OVER_MILLIS));
        require(server.transferLeadership(new TransferLeadershipRequest(
                client,
                server.getId(),
                RatisSettings.GROUP,
                calls.incrementAndGet(),
                node == null ? null : RaftPeerId.valueOf(node),
                HAND_OVER_MILLIS)));
    }

    /** It blocks until new members have caught up. */
    void setMembers(List<Peer> members) throws IOException {
        require(server.setConfiguration(new SetConfigurationRequest(
                client,
                server.getId(),
                RatisSettings.GROUP,
                calls.incrementAndGet(),
                members.stream().map(RatisSettings::raftPeerOf).toList())));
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
        try (server) {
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
