package io.keelmq.broker.internal.replication;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.ratis.client.RaftClient;
import org.apache.ratis.conf.RaftProperties;
import org.apache.ratis.protocol.RaftClientReply;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.retry.RetryPolicies;

/** Asks other nodes. Any thread; calls block. */
final class Lines implements Closeable {
    private final RaftProperties properties;
    private final PeerTls tls;
    private final Map<Peer, RaftClient> clients = new HashMap<>();
    private boolean closed;

    Lines(PeerTls tls, Duration timeout) {
        this.tls = tls;
        properties = RatisSettings.forClient(timeout);
    }

    ByteBuffer ask(Peer peer, byte[] question) throws IOException {
        return ask(peer, question, false);
    }

    /** Only answered if a majority has a leader, and once the node has all that was agreed on before. */
    ByteBuffer askConfirmed(Peer peer, byte[] question) throws IOException {
        return ask(peer, question, true);
    }

    private ByteBuffer ask(Peer peer, byte[] question, boolean confirmed) throws IOException {
        RaftClient client = clientFor(peer);
        RaftPeerId id = RaftPeerId.valueOf(peer.id());
        try {
            RaftClientReply reply = confirmed
                    ? client.io().sendReadOnly(RatisSettings.message(question), id)
                    : client.io().sendStaleRead(RatisSettings.message(question), -1, id);
            if (!reply.isSuccess()) {
                throw new IOException(reply.getException());
            }
            return reply.getMessage().getContent().asReadOnlyByteBuffer();
        } catch (IOException | RuntimeException e) {
            forget(peer, client); // a new one connects at once, where this one would back off
            client.close();
            throw new IOException(peer.id() + " does not answer: " + Causes.describe(e), e);
        }
    }

    private synchronized RaftClient clientFor(Peer peer) throws IOException {
        if (closed) {
            throw new IOException("the node is stopping");
        }
        return clients.computeIfAbsent(
                peer,
                same -> RaftClient.newBuilder()
                        .setRaftGroup(RatisSettings.groupOf(List.of(peer)))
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
