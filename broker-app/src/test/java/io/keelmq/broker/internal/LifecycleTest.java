package io.keelmq.broker.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.keelmq.broker.internal.config.BrokerConfig;
import io.keelmq.broker.internal.settings.StartupSettings;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.store.internal.config.FlushMode;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class LifecycleTest extends BrokerFixture {
    private static List<String> brokerThreads() {
        return Thread.getAllStackTraces().keySet().stream()
                .map(Thread::getName)
                .filter(name -> name.startsWith("keel"))
                .toList();
    }

    @Test
    void aSecondBrokerIsToldOfTheStoreEvenIfItsPortsAreTakenToo() throws IOException {
        Broker first = broker();
        BrokerConfig second = config().withPorts(
                        first.brokerAddress().getPort(),
                        first.nameServiceAddress().getPort(),
                        0);

        assertThatThrownBy(() -> Broker.start(second, StartupSettings.NONE))
                .isInstanceOf(IOException.class)
                .hasMessageContaining(root.toString());
        connect().ok(send("still served"));
    }

    @Test
    void aTakenPortIsNamedWithItsKeyBeforeTheStoreIsOpened() throws IOException {
        try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            int port = taken.getLocalPort();

            assertThatThrownBy(() -> Broker.start(config().withPorts(port, 0, 0), StartupSettings.NONE))
                    .hasMessageContainingAll(":" + port, "set listenPort");
            assertThatThrownBy(() -> Broker.start(config().withPorts(0, port, 0), StartupSettings.NONE))
                    .hasMessageContainingAll(":" + port, "set namesrvListenPort");
            assertThatThrownBy(() -> Broker.start(config().withPorts(0, 0, port), StartupSettings.NONE))
                    .hasMessageContainingAll(":" + port, "set httpListenPort");
        }
        assertThat(root).isEmptyDirectory();
        await().untilAsserted(() -> assertThat(brokerThreads()).isEmpty());
    }

    @ParameterizedTest
    @EnumSource(FlushMode.class)
    void aStopResponsesEverySendThatItStoredAndLeavesNothingRunning(FlushMode mode) throws IOException {
        Broker broker = start(config(true, 6, mode));
        RawClient client = connectWithTopic(1);
        client.start(pull(0, 60_000, "never"));
        List<Frame> sends = numbered(200).stream().map(LifecycleTest::send).toList();
        client.write(sends);
        client.responseTo(sends.get(0));
        assertThat(brokerThreads()).isNotEmpty();

        broker.close();

        await().untilAsserted(() -> assertThat(brokerThreads()).isEmpty());
        start(config().withPorts(
                        broker.brokerAddress().getPort(),
                        broker.nameServiceAddress().getPort(),
                        0));
        for (Frame send : sends.subList(1, (int) maxOffset(connect()))) {
            assertThat(client.responseTo(send).code()).isZero();
        }
        client.awaitClosedByBroker();
    }
}
