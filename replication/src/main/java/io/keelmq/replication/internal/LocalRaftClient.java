package io.keelmq.replication.internal;

import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.ratis.protocol.ClientId;
import org.apache.ratis.protocol.RaftClientAsynchronousProtocol;
import org.apache.ratis.protocol.RaftClientReply;
import org.apache.ratis.protocol.RaftClientRequest;
import org.apache.ratis.server.RaftServer;

/** Submits requests directly to the Ratis server in this process. Thread-safe. */
final class LocalRaftClient {
    final ClientId id = ClientId.randomId();
    private final AtomicLong calls = new AtomicLong();
    private final RaftServer.Division division;

    LocalRaftClient(RaftServer.Division division) {
        this.division = division;
    }

    long nextCallId() {
        return calls.incrementAndGet();
    }

    CompletableFuture<RaftClientReply> call(byte[] content, RaftClientRequest.Type type) {
        try {
            // RaftServer would pass the request to a thread pool, where a later request could overtake it.
            return ((RaftClientAsynchronousProtocol) division)
                    .submitClientRequestAsync(RaftClientRequest.newBuilder()
                            .setClientId(id)
                            .setServerId(division.getId())
                            .setGroupId(RatisConfig.GROUP)
                            .setCallId(nextCallId())
                            .setMessage(RatisConfig.message(content))
                            .setType(type)
                            .build());
        } catch (IOException | RuntimeException e) {
            return CompletableFuture.failedFuture(e);
        }
    }
}
