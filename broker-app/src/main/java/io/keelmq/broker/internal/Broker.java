package io.keelmq.broker.internal;

import io.keelmq.broker.internal.metadata.MetadataWriter;
import io.keelmq.broker.internal.network.Ports;
import io.keelmq.broker.internal.network.Server;
import io.keelmq.commitlog.internal.disk.Time;
import io.keelmq.message.internal.Host;
import io.keelmq.store.internal.MessageStore;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;

/** A running broker with its name service. Several can run in one JVM. */
public final class Broker implements Closeable {
    private final InetAddress bindAddress;
    private final Ports ports;
    private final Server server;
    private final MessageStore store;
    private final MetadataWriter writer = new MetadataWriter();
    private boolean closed;

    private Broker(InetAddress bindAddress, Ports ports, Server server, MessageStore store) {
        this.bindAddress = bindAddress;
        this.ports = ports;
        this.server = server;
        this.store = store;
    }

    /** Returns once a send would succeed. A failure's message is fit for the operator, and nothing is left running. */
    public static Broker start(BrokerConfig config) throws IOException {
        return start(config, Time.SYSTEM);
    }

    /** The clock is that of connections, members and locks; the store keeps its own. */
    static Broker start(BrokerConfig config, Time time) throws IOException {
        MessageStore.checkNotInUse(config.store()); // the better reason, when a second broker finds its ports taken too
        Server server = new Server(
                config.eventLoops() > 0
                        ? config.eventLoops()
                        : Runtime.getRuntime().availableProcessors());
        Closeable running = server::close;
        try {
            // Before the store, so that a clash does not wait for a long recovery.
            Ports ports = Ports.bind(server, config.bindAddress(), config.listenPort(), config.nameServicePort());
            InetSocketAddress advertised = new InetSocketAddress(config.advertisedAddress(), ports.broker());
            MessageStore store = MessageStore.open(config.store().with(Host.of(advertised)));
            Broker broker = new Broker(config.bindAddress(), ports, server, store);
            running = broker;
            Services services = new Services(config, advertised, store, broker.writer, time);
            store.onVisible(services::onVisible);
            server.serve(time, services::routesFor, services::housekeeping);
            return broker;
        } catch (IOException | RuntimeException | Error failure) {
            try {
                running.close();
            } catch (IOException alsoFailed) {
                failure.addSuppressed(alsoFailed);
            }
            throw failure;
        }
    }

    /** As bound, like the other two. */
    public InetSocketAddress brokerAddress() {
        return new InetSocketAddress(bindAddress, ports.broker());
    }

    public InetSocketAddress vipAddress() {
        return new InetSocketAddress(bindAddress, ports.vip());
    }

    public InetSocketAddress nameServiceAddress() {
        return new InetSocketAddress(bindAddress, ports.nameService());
    }

    /** Stops accepting, answers what is in flight, and stops the store cleanly. */
    @Override
    public synchronized void close() throws IOException {
        if (closed) {
            return;
        }
        closed = true;
        try (store;
                writer) {
            server.close();
        }
    }
}
