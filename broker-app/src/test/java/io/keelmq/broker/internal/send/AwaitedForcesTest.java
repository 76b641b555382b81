package io.keelmq.broker.internal.send;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelmq.broker.internal.RawClient;
import io.keelmq.broker.internal.network.BatchingHandler;
import io.keelmq.broker.internal.network.Gate;
import io.keelmq.broker.internal.network.NetworkLimits;
import io.keelmq.broker.internal.network.Ports;
import io.keelmq.broker.internal.network.Request;
import io.keelmq.broker.internal.network.Routes;
import io.keelmq.broker.internal.network.Server;
import io.keelmq.broker.internal.network.Tls;
import io.keelmq.commitlog.internal.disk.Time;
import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.frame.ByteSink;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.request.SendResponse;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The force is a future of the test's own; all else is real. */
class AwaitedForcesTest {
    private final Server server = new Server(1, NetworkLimits.defaults(false), Tls.OFF);
    private final CompletableFuture<Void> force = new CompletableFuture<>();

    @AfterEach
    void stop() {
        force.complete(null);
        server.close();
    }

    private RawClient connect(Duration timeout) throws IOException {
        InetAddress loopback = InetAddress.getLoopbackAddress();
        int port = Ports.bind(server, loopback, 0, 0).broker();
        server.serve(
                Time.SYSTEM,
                loop -> new Routes(
                        Gate.OPEN, storingAtOffsetSeven(new AwaitedForces(loop, timeout)), 0, RequestCode.SEND),
                () -> {});
        return new RawClient(new InetSocketAddress(loopback, port));
    }

    private BatchingHandler storingAtOffsetSeven(AwaitedForces forces) {
        return new BatchingHandler() {
            @Override
            public void handle(Request request) {
                ByteSink answer = new ByteSink();
                int start = SendResponse.begin(
                        answer, ResponseCode.SUCCESS, request.frame().opaque());
                SendResponse.end(answer.hex(1), start, 0, 7, new byte[0], 0, 0);
                forces.await(force).hold(request.connection(), answer.toArray(), 1);
            }

            @Override
            public boolean batchIsLarge() {
                return false;
            }

            @Override
            public void finishBatch() {}
        };
    }

    @Test
    void noAnswerLeavesBeforeTheForce() throws IOException {
        try (RawClient client = connect(Duration.ofHours(1))) {
            Frame send = client.start(Frame.request(RequestCode.SEND));
            assertThat(client.answersSoFar()).isEmpty();

            force.complete(null);

            assertThat(client.answerTo(send).code()).isZero();
        }
    }

    @Test
    void aFailedForceFailsItsSends() throws IOException {
        try (RawClient client = connect(Duration.ofHours(1))) {
            force.completeExceptionally(new IOException("the disk is gone"));

            client.refused(Frame.request(RequestCode.SEND), ResponseCode.SERVICE_NOT_AVAILABLE, "the disk is gone");
        }
    }

    @Test
    void aSlowForceIsAnsweredOnceAsATimeoutWithTheFieldsOfASuccess() throws IOException {
        try (RawClient client = connect(Duration.ofMillis(20))) {
            for (int i = 0; i < 2; i++) {
                Frame answer = client.call(Frame.request(RequestCode.SEND));
                assertThat(answer.code()).isEqualTo(ResponseCode.FLUSH_TIMEOUT);
                assertThat(SendResponse.decode(answer).queueOffset()).isEqualTo(7);
            }

            force.complete(null);

            assertThat(client.answersSoFar()).isEmpty();
        }
    }

    @Test
    void aDiskThatHangsStopsTheProducer() throws IOException {
        try (RawClient client = connect(Duration.ofMillis(20))) {
            List<Frame> sends = IntStream.range(0, 4097)
                    .mapToObj(i -> Frame.request(RequestCode.SEND))
                    .toList();
            client.write(sends);
            for (Frame send : sends.subList(0, 4096)) {
                assertThat(client.answerTo(send).code()).isEqualTo(ResponseCode.FLUSH_TIMEOUT);
            }

            force.complete(null);

            assertThat(client.answerTo(sends.get(4096)).code()).isZero();
        }
    }
}
