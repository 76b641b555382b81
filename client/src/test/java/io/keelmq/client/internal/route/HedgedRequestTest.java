package io.keelmq.client.internal.route;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelmq.client.internal.connection.ConnectionPool;
import io.keelmq.client.internal.connection.NoResponseException;
import io.keelmq.client.internal.connection.SecuritySettings;
import io.keelmq.common.internal.net.Address;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.frame.Frame;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class HedgedRequestTest {
    private static final Address PAUSED = new Address("paused", 1);
    private static final Address FOLLOWER = new Address("follower", 1);

    private final ConnectionPool connections = new ConnectionPool(SecuritySettings.NONE);

    @AfterEach
    void close() {
        connections.close();
    }

    private CompletableFuture<HedgedRequest.Response> ask(CompletableFuture<Frame> fromFollower) {
        return new HedgedRequest(
                        List.of(PAUSED, FOLLOWER),
                        server -> server.equals(PAUSED) ? new CompletableFuture<>() : fromFollower,
                        connections.thread())
                .start();
    }

    @Test
    void theNextServerIsTriedWhenOneDoesNotRespond() {
        assertThat(ask(CompletableFuture.completedFuture(Frame.success())))
                .succeedsWithin(Duration.ofSeconds(20))
                .extracting(HedgedRequest.Response::server)
                .isEqualTo(FOLLOWER);
    }

    @Test
    void anUnresponsiveNodeIsNotAwaitedOnceAnotherHasRejectedOrDisconnected() {
        var refused = ask(CompletableFuture.completedFuture(Frame.response(ResponseCode.SERVICE_NOT_AVAILABLE)));
        var hungUp = ask(CompletableFuture.failedFuture(new NoResponseException("the connection was closed", true)));

        assertThat(refused)
                .succeedsWithin(Duration.ofSeconds(20))
                .extracting(response -> response.frame().code())
                .isEqualTo(ResponseCode.SERVICE_NOT_AVAILABLE);
        assertThat(hungUp)
                .failsWithin(Duration.ofSeconds(20))
                .withThrowableThat()
                .withMessageContaining("the connection was closed");
    }
}
