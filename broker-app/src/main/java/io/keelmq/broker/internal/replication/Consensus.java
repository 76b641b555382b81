package io.keelmq.broker.internal.replication;

import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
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
import org.apache.ratis.server.raftlog.RaftLog;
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

    /** Completes with whether the entry was committed and has had its effect. Entries of one thread keep their order. */
    CompletableFuture<Boolean> submit(Entry entry) {
        return call(entry.encode(), RaftClientRequest.writeRequestType())
                .thenApply(reply ->
                        reply.isSuccess() && reply.getMessage().getContent().equals(Machine.ACCEPTED.getContent()))
                .exceptionally(failure -> false);
    }

    /** Completes with whether this node has applied all that was committed before. */
    CompletableFuture<Boolean> catchUp() {
        return call(Answers.forNothing(), RaftClientRequest.readRequestType())
                .thenApply(RaftClientReply::isSuccess)
                .exceptionally(failure -> false);
    }

    private CompletableFuture<RaftClientReply> call(byte[] content, RaftClientRequest.Type type) {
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
        server.getServerRpc().handleException(RaftPeerId.valueOf(node), new IOException("it answers again"), true);
    }

    @Override
    public void close() throws IOException {
        machine.abandon();
        server.close();
    }
}
