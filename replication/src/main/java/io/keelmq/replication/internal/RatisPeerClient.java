package io.keelmq.replication.internal;

import io.keelmq.core.internal.cluster.Peer;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;
import org.apache.ratis.client.RaftClient;
import org.apache.ratis.conf.RaftProperties;
import org.apache.ratis.protocol.RaftClientReply;
import org.apache.ratis.protocol.RaftClientRequest;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.protocol.exceptions.AlreadyClosedException;
import org.apache.ratis.protocol.exceptions.GroupMismatchException;
import org.apache.ratis.protocol.exceptions.TimeoutIOException;
import org.apache.ratis.retry.RetryPolicies;
import org.apache.ratis.rpc.CallId;

/** Sends queries to other nodes through Ratis clients. Thread-safe; calls block. */
final class RatisPeerClient implements PeerClient {
    /**
     * A connection outlives calls that time out, until it has been silent this long. On a busy machine it can take
     * longer to connect than one call may wait, and starting over each time would never succeed.
     */
    static final Duration MAX_SILENCE = Duration.ofSeconds(5);

    private static final class Connection {
        final RaftClient client;

        /** When it was created, or last got a response. */
        volatile long aliveNanos;

        Connection(RaftClient client, long nowNanos) {
            this.client = client;
            aliveNanos = nowNanos;
        }
    }

    private final RaftProperties properties;
    private final PeerTls tls;
    private final LongSupplier nanoClock;
    private final Map<Peer, Connection> connections = new HashMap<>();
    private boolean closed;

    RatisPeerClient(PeerTls tls, Duration timeout, LongSupplier nanoClock) {
        this.tls = tls;
        this.nanoClock = nanoClock;
        properties = RatisConfig.forClient(timeout);
    }

    private interface Call {
        RaftClientReply on(RaftClient client) throws IOException;
    }

    @Override
    public ByteBuffer query(Peer peer, byte[] query) throws IOException {
        // Straight through the transport, because the client's own methods reconnect after each timeout.
        Call call = client -> client.getClientRpc()
                .sendRequest(RaftClientRequest.newBuilder()
                        .setClientId(client.getId())
                        .setServerId(RaftPeerId.valueOf(peer.id()))
                        .setGroupId(RatisConfig.GROUP)
                        .setCallId(CallId.getAndIncrement())
                        .setType(RaftClientRequest.staleReadRequestType(-1))
                        .setMessage(RatisConfig.message(query))
                        .build());
        try {
            return call(peer, call);
        } catch (IOException e) {
            if (Throwables.include(e, AlreadyClosedException.class)) { // closed by another thread whose call failed
                return call(peer, call);
            }
            throw e;
        }
    }

    @Override
    public void commitNoOp(Peer leader) throws IOException {
        call(leader, client -> client.io().send(RatisConfig.message(new RaftEntry.NoOp().encode())));
    }

    private ByteBuffer call(Peer peer, Call call) throws IOException {
        Connection connection = connectionTo(peer);
        try {
            RaftClientReply reply = call.on(connection.client);
            if (!reply.isSuccess()) {
                throw new IOException(reply.getException());
            }
            connection.aliveNanos = nanoClock.getAsLong();
            return reply.getMessage().getContent().asReadOnlyByteBuffer();
        } catch (IOException | RuntimeException e) {
            if (Throwables.include(e, GroupMismatchException.class)) { // that is how a standby responds
                connection.aliveNanos = nanoClock.getAsLong();
            } else if (!Throwables.include(e, TimeoutIOException.class)
                    || nanoClock.getAsLong() - connection.aliveNanos >= MAX_SILENCE.toNanos()) {
                forget(peer, connection); // a new client connects at once, whereas this one would back off
                connection.client.close();
            }
            throw new IOException(peer.id() + " does not respond: " + Throwables.describe(e), e);
        }
    }

    private synchronized Connection connectionTo(Peer peer) throws IOException {
        if (closed) {
            throw new IOException("the node is stopping");
        }
        return connections.computeIfAbsent(peer, same -> new Connection(newClient(peer), nanoClock.getAsLong()));
    }

    private RaftClient newClient(Peer peer) {
        return RaftClient.newBuilder()
                .setRaftGroup(RatisConfig.groupOf(List.of(peer)))
                .setProperties(properties)
                .setParameters(tls.parameters())
                .setRetryPolicy(RetryPolicies.noRetry())
                .build();
    }

    private synchronized void forget(Peer peer, Connection connection) {
        connections.remove(peer, connection);
    }

    @Override
    public synchronized void close() throws IOException {
        closed = true;
        for (Connection connection : connections.values()) {
            connection.client.close();
        }
    }
}
