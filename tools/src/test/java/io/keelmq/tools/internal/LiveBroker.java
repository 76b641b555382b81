package io.keelmq.tools.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.alibaba.fastjson2.JSONObject;
import io.keelmq.broker.internal.Broker;
import io.keelmq.broker.internal.config.BrokerConfig;
import io.keelmq.broker.internal.settings.StartupSettings;
import io.keelmq.client.Admin;
import io.keelmq.client.internal.connection.ConnectionPool;
import io.keelmq.client.internal.connection.Futures;
import io.keelmq.client.internal.connection.SecuritySettings;
import io.keelmq.common.internal.net.Address;
import io.keelmq.protocol.internal.body.JsonBody;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.store.internal.config.FileSizes;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** Runs a real broker in this process, on free loopback ports and with small files, and runs tools against it. */
public final class LiveBroker implements Closeable {
    /** Holds a tool's exit code and output. */
    public record Outcome(int exitCode, String out, String err) {
        /** Asserts success, and returns the lines of standard output. */
        public List<String> lines() {
            assertThat(exitCode).as(err).isZero();
            return out.lines().toList();
        }

        public List<JSONObject> objects() {
            return lines().stream()
                    .map(line -> JsonBody.decode(line.getBytes(UTF_8), json -> json))
                    .toList();
        }

        /** Asserts this exit code, and returns the single line of standard error. */
        public String failure(int expectedCode) {
            assertThat(exitCode).as(out + err).isEqualTo(expectedCode);
            assertThat(err).hasLineCount(1);
            return err.strip();
        }
    }

    private final BrokerConfig config;
    private Broker broker;

    public LiveBroker(Path folder) throws IOException {
        this(folder, 16 << 20);
    }

    public LiveBroker(Path folder, int logFileBytes) throws IOException {
        BrokerConfig defaults = BrokerConfig.defaults(folder);
        BrokerConfig small =
                defaults.withStore(defaults.store().with(new FileSizes(logFileBytes, 1_000, 10_000, 200_000)));
        broker = Broker.start(small.withPorts(0, 0, 0), StartupSettings.NONE);
        config = small.withPorts(
                broker.brokerAddress().getPort(), broker.nameServiceAddress().getPort(), 0);
    }

    /** Restarts the broker on the same ports, after {@link #close}. */
    public void startAgain() throws IOException {
        broker = Broker.start(config, StartupSettings.NONE);
    }

    public Address nameService() {
        return new Address("127.0.0.1", config.listeners().nameServicePort());
    }

    public Address address() {
        return new Address("127.0.0.1", config.listeners().brokerPort());
    }

    public String console() {
        return "http://127.0.0.1:" + broker.httpAddress().getPort() + "/";
    }

    public Admin connect() {
        return Admin.builder(nameService().toString())
                .requestTimeout(Duration.ofSeconds(30))
                .build();
    }

    /** Sends one request that the SDK's API cannot express, on a connection of its own, and returns the response. */
    public static Frame call(Address server, Frame request) throws IOException {
        try (ConnectionPool connections = new ConnectionPool(SecuritySettings.NONE)) {
            return Futures.await(connections.call(server, request, Duration.ofSeconds(30)));
        }
    }

    /** The words are split at spaces, and the further arguments are taken as they are. */
    public Outcome run(Function<Terminal, Object> tool, FakeTerminal fake, String words, String... more) {
        String[] args = Stream.of(new String[] {"-n", nameService().toString()}, words.split(" ", -1), more)
                .flatMap(Arrays::stream)
                .toArray(String[]::new);
        int exitCode = Tool.run(tool.apply(fake.terminal()), fake.terminal(), args);
        return new Outcome(exitCode, fake.out(), fake.err());
    }

    @Override
    public void close() throws IOException {
        broker.close();
    }
}
