package io.keelmq.client.internal;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.keelmq.client.internal.connection.ConnectionPool;
import io.keelmq.client.internal.connection.Futures;
import io.keelmq.client.internal.connection.NoResponseException;
import io.keelmq.client.internal.connection.SecuritySettings;
import io.keelmq.common.internal.net.Address;
import io.keelmq.protocol.internal.frame.Frame;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ConnectionPoolTest {
    private static final Duration LONG = Duration.ofSeconds(30);
    private static final Duration SHORT = Duration.ofMillis(300);
    private static final int RESPONDED = 1;
    private static final int HELD = 2;

    private final ScriptedServer server = new ScriptedServer();
    private final ConnectionPool connections = new ConnectionPool(SecuritySettings.NONE);

    @BeforeEach
    void script() throws IOException {
        server.on(RESPONDED, request -> Frame.success());
        Futures.await(call(RESPONDED, LONG));
    }

    @AfterEach
    void close() {
        connections.close();
        server.close();
    }

    @Test
    void responsesAreMatchedToRequestsInAnyOrder() throws IOException {
        CompletableFuture<Frame> first = call(HELD, LONG);
        CompletableFuture<Frame> second = call(HELD, LONG);
        held(1).respond(Frame.success().remark("second"));
        held(0).respond(Frame.success().remark("first"));

        assertThat(Futures.await(first).remark()).isEqualTo("first");
        assertThat(Futures.await(second).remark()).isEqualTo("second");
        assertThat(server.connections).hasValue(1);
    }

    @Test
    void aDroppedConnectionFailsItsRequestsAndTheNextOneReconnects() throws IOException {
        CompletableFuture<Frame> lost = call(HELD, LONG);
        held(0).channel().close().syncUninterruptibly();

        assertFails(lost, "the connection was closed", true);
        assertThat(Futures.await(call(RESPONDED, LONG)).code()).isZero();
        assertThat(server.connections).hasValue(2);
    }

    @Test
    void aStalledConnectionIsReplaced() throws IOException {
        assertFails(call(HELD, SHORT), "no response within 300 ms", true);

        Futures.await(call(RESPONDED, LONG));
        assertThat(server.connections).hasValue(2);
    }

    @Test
    void aLateRequestOnALiveConnectionFailsAlone() throws IOException {
        CompletableFuture<Frame> patient = call(HELD, LONG);
        CompletableFuture<Frame> late = call(HELD, Duration.ofSeconds(2));
        Futures.await(call(RESPONDED, LONG));

        assertFails(late, "no response within 2000 ms", true);
        held(1).respond(Frame.response(1));
        held(0).respond(Frame.success());
        assertThat(Futures.await(patient).code()).isZero();
    }

    @Test
    void anUnsentRequestIsReportedAsUnsent() {
        ScriptedServer gone = new ScriptedServer();
        gone.close();

        assertFails(connections.call(gone.address(), Frame.request(HELD), LONG), "connection refused", false);
    }

    @Test
    void anotherProtocolIsNamedAsTheCause() {
        CompletableFuture<Frame> request = call(HELD, LONG);
        held(0).channel()
                .writeAndFlush(Unpooled.copiedBuffer("HTTP/1.1 400 Bad Request\r\n", US_ASCII))
                .syncUninterruptibly();

        assertFails(request, "what it sends is not RocketMQ's protocol", true);
    }

    @Test
    void closingFailsWhatIsInFlightAndWhatFollows() {
        CompletableFuture<Frame> inFlight = call(HELD, LONG);
        connections.close();

        assertFails(inFlight, "the client is closed", true);
        assertFails(call(RESPONDED, LONG), "the client is closed", false);
    }

    @Test
    void addressesAreReadAsPeopleTypeThem() {
        assertThat(Address.parseList(" a:1 ;[::1]:2, ::1:3;"))
                .containsExactly(new Address("a", 1), new Address("::1", 2), new Address("::1", 3));
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "host", "host:", "host:0", "host:65536", "http://host:1", "a b:1"})
    void aMalformedAddressIsRejected(String text) {
        assertThatThrownBy(() -> Address.parseList(text)).hasMessageContaining("host:port");
    }

    private CompletableFuture<Frame> call(int code, Duration timeout) {
        return connections.call(server.address(), Frame.request(code), timeout);
    }

    private ScriptedServer.Held held(int index) {
        await().until(() -> server.held.size() > index);
        return server.held.get(index);
    }

    private static void assertFails(CompletableFuture<Frame> request, String reason, boolean sent) {
        assertThatThrownBy(() -> Futures.await(request))
                .hasMessage(reason)
                .isInstanceOfSatisfying(
                        NoResponseException.class,
                        e -> assertThat(e.requestSent()).isEqualTo(sent));
    }
}
