package io.keelmq.broker;

import io.keelmq.broker.internal.Broker;
import io.keelmq.broker.internal.config.BrokerConfig;
import io.keelmq.broker.internal.settings.EmbeddedSettings;
import io.keelmq.transport.internal.NetworkServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Runs a real broker and its name service inside this JVM, for example in a test. It uses free ports on the loopback, a
 * temporary folder and small files, so any number can run at once. It logs through SLF4J. Thread-safe.
 */
public final class EmbeddedBroker implements AutoCloseable {
    private final Path temporaryFolder;
    private final EmbeddedSettings settings;
    private final URI console;
    private final String nameService;
    private @Nullable Broker broker;
    private boolean closed;

    private EmbeddedBroker(Path temporaryFolder, EmbeddedSettings given, Broker broker) {
        this.temporaryFolder = temporaryFolder;
        this.broker = broker;
        BrokerConfig config = given.config()
                .withPorts(
                        broker.brokerAddress().getPort(),
                        broker.nameServiceAddress().getPort(),
                        broker.httpAddress().getPort());
        settings = new EmbeddedSettings(config, given.startupSettings());
        nameService = config.listeners().nameService();
        console = URI.create(config.consoleUrl());
    }

    /** Returns once a send would succeed. Throws {@link UncheckedIOException} if it cannot start. */
    public static EmbeddedBroker start() {
        return start(Map.of());
    }

    /**
     * Like {@link #start()}, with keys of {@code broker.conf}, such as {@code flushDiskType} or {@code
     * messageDelayLevel}. A store that {@code storePathRootDir} names is not deleted, and has {@code SYNC_FLUSH} by
     * default; the temporary one has {@code ASYNC_FLUSH}. Environment variables are not read. A bad value or an unknown
     * key throws {@link IllegalArgumentException}.
     */
    public static EmbeddedBroker start(Map<String, String> settings) {
        Path folder;
        try {
            folder = Files.createTempDirectory("keelmq-");
        } catch (IOException e) {
            throw new UncheckedIOException("could not create a temporary folder: " + e, e);
        }
        boolean started = false;
        try {
            EmbeddedSettings checked = EmbeddedSettings.of(settings, folder);
            EmbeddedBroker embedded = new EmbeddedBroker(folder, checked, launch(checked));
            started = true;
            return embedded;
        } finally {
            if (!started) {
                delete(folder);
            }
        }
    }

    private static Broker launch(EmbeddedSettings settings) {
        try {
            return Broker.start(settings.config(), settings.startupSettings());
        } catch (IOException e) {
            throw new UncheckedIOException("KeelMQ could not start: " + e.getMessage(), e);
        }
    }

    /** Returns the {@code host:port} to give to clients, whether KeelMQ's or RocketMQ's. */
    public String nameService() {
        return nameService;
    }

    /** Returns the address of the console. The metrics and the JSON API lie below it. */
    public URI console() {
        return console;
    }

    /** Stops the broker cleanly and keeps its store, to show clients an outage. */
    public synchronized void stop() {
        Broker running = broker;
        broker = null;
        if (running != null) {
            try {
                running.close();
            } catch (IOException e) {
                throw new UncheckedIOException("KeelMQ could not stop cleanly: " + e.getMessage(), e);
            }
        }
    }

    /** Stops the broker if it is running, and starts it again with the same store and ports. */
    public synchronized void restart() {
        if (closed) {
            throw new IllegalStateException("the broker is closed");
        }
        stop();
        broker = launch(settings);
    }

    /**
     * Stops the broker and deletes its temporary folder. This takes a second, because Netty keeps a thread that long.
     */
    @Override
    public synchronized void close() {
        if (!closed) {
            closed = true;
            try {
                stop();
            } finally {
                delete(temporaryFolder);
            }
            NetworkServer.awaitNettysOwnThread();
        }
    }

    private static void delete(Path folder) {
        try (Stream<Path> all = Files.walk(folder)) {
            for (Path path : all.sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(path);
            }
        } catch (IOException e) {
            throw new UncheckedIOException("could not delete " + folder + ": " + e, e);
        }
    }
}
