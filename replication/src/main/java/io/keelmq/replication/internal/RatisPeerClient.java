package io.keelmq.replication.internal;

import io.keelmq.core.internal.cluster.Peer;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.ratis.client.RaftClient;
import org.apache.ratis.client.api.BlockingApi;
import org.apache.ratis.conf.RaftProperties;
import org.apache.ratis.protocol.RaftClientReply;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.protocol.exceptions.AlreadyClosedException;
import org.apache.ratis.retry.RetryPolicies;

/** Sends queries to other nodes through Ratis clients. Thread-safe; calls block. */
final class RatisPeerClient implements PeerClient {
    private final RaftProperties properties;
    private final PeerTls tls;
    private final Map<Peer, RaftClient> clients = new HashMap<>();
    private boolean closed;

    RatisPeerClient(PeerTls tls, Duration timeout) {
        this.tls = tls;
        properties = RatisConfig.forClient(timeout);
    }

    private interface Call {
        RaftClientReply on(BlockingApi api) throws IOException;
    }

    @Override
    public ByteBuffer query(Peer peer, byte[] query) throws IOException {
        Call call = api -> api.sendStaleRead(RatisConfig.message(query), -1, RaftPeerId.valueOf(peer.id()));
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
        call(leader, api -> api.send(RatisConfig.message(new RaftEntry.NoOp().encode())));
    }

    private ByteBuffer call(Peer peer, Call call) throws IOException {
        RaftClient client = clientFor(peer);
        try {
            RaftClientReply reply = call.on(client.io());
            if (!reply.isSuccess()) {
                throw new IOException(reply.getException());
            }
            return reply.getMessage().getContent().asReadOnlyByteBuffer();
        } catch (IOException | RuntimeException e) {
            forget(peer, client); // a new client connects at once, whereas this one would back off
            client.close();
            throw new IOException(peer.id() + " does not respond: " + Throwables.describe(e), e);
        }
    }

    private synchronized RaftClient clientFor(Peer peer) throws IOException {
        if (closed) {
            throw new IOException("the node is stopping");
        }
        return clients.computeIfAbsent(
                peer,
                same -> RaftClient.newBuilder()
                        .setRaftGroup(RatisConfig.groupOf(List.of(peer)))
                        .setProperties(properties)
                        .setParameters(tls.parameters())
                        .setRetryPolicy(RetryPolicies.noRetry())
                        .build());
    }

    private synchronized void forget(Peer peer, RaftClient client) {
        clients.remove(peer, client);
    }

    @Override
    public synchronized void close() throws IOException {
        closed = true;
        for (RaftClient client : clients.values()) {
            client.close();
        }
    }
}
