package io.keelmq.broker.internal;

import io.keelmq.broker.internal.http.HttpConnections;
import io.keelmq.broker.internal.http.Readiness;
import io.keelmq.broker.internal.inspect.Desk;
import io.keelmq.broker.internal.metadata.MetadataWriter;
import io.keelmq.broker.internal.network.Listener;
import io.keelmq.broker.internal.network.Ports;
import io.keelmq.broker.internal.network.Server;
import io.keelmq.broker.internal.security.Needs;
import io.keelmq.broker.internal.security.Security;
import io.keelmq.commitlog.internal.disk.Disk;
import io.keelmq.commitlog.internal.disk.SystemDisk;
import io.keelmq.commitlog.internal.disk.Time;
import io.keelmq.store.internal.MessageStore;
import io.keelmq.store.internal.support.Progress;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.LinkedHashMap;
import java.util.Map;

/** A running broker with its name service. Several can run in one JVM. */
public final class Broker implements Closeable {
    private final Listeners listeners;
    private final Security security;
    private final Server server;
    private final MessageStore store;

    private final MetadataWriter writer = new MetadataWriter();
    private final Desk desk = new Desk();
    private Closeable registrations = () -> {};
    private boolean closed;

    private Broker(Listeners listeners, Security security, Server server, MessageStore store) {
        this.listeners = listeners;
        this.security = security;
        this.server = server;
        this.store = store;
    }

    /**
     * Returns once a send would succeed. A failure's message is fit for the operator, and nothing is left running.
     *
     * @param inForce the settings as operators are shown them
     */
    public static Broker start(BrokerConfig config, Map<String, String> inForce) throws IOException {
        return start(config, inForce, Time.SYSTEM, SystemDisk.INSTANCE);
    }

    /** The clock is that of connections, members, locks and the doctor; the store keeps its own. */
    static Broker start(BrokerConfig config, Map<String, String> inForce, Time time, Disk disk) throws IOException {
        MessageStore.checkNotInUse(config.store()); // the better reason, when a second broker finds its ports taken too
        Security security = new Security(config.security(), time);
        Server server = new Server(
                config.eventLoops() > 0
                        ? config.eventLoops()
                        : Runtime.getRuntime().availableProcessors(),
                config.limits().network(),
                security.tls());
        Closeable running = () -> {
            try (security) {
                server.close();
            }
        };
        try {
            // Before the store, so that a clash does not wait for a long recovery.
            Readiness readiness = new Readiness(Progress.logged(Time.SYSTEM));
            Listeners listeners = bind(
                    server,
                    config.listeners(),
                    new HttpConnections(readiness, config.listeners().http().allowedHosts(), security));
            BrokerConfig bound = config.with(config.store().with(listeners.storeHost()), listeners);
            MessageStore store = MessageStore.open(bound.store(), disk, readiness);
            Broker broker = new Broker(listeners, security, server, store);
            running = broker;
            security.useStore(store.metadata(), store.offsets());
            Services services = new Services(bound, store, broker.writer, time);
            store.onVisible(services::onVisible);
            Map<String, String> shown = new LinkedHashMap<>(inForce);
            Map.of(
                            "listenPort",
                            listeners.brokerPort(),
                            "namesrvListenPort",
                            listeners.nameServicePort(),
                            "httpListenPort",
                            listeners.http().port())
                    .forEach((key, port) -> shown.put(key, port.toString()));
            OperatorServices operators =
                    new OperatorServices(bound, shown, store, security, services.forOperators(), broker.desk, time);
            server.serve(
                    time,
                    loop -> Needs.requireDeclared(operators.addTo(services.routesFor(loop, security.newGate()))),
                    services::housekeeping);
            readiness.run(operators.forHttp());
            broker.registrations = services.cluster();
            services.cluster().start();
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

    private static Listeners bind(Server server, Listeners wanted, HttpConnections http) throws IOException {
        Ports ports = Ports.bind(server, wanted.bindAddress(), wanted.brokerPort(), wanted.nameServicePort());
        for (Listener extra : wanted.extra()) {
            Ports.bindExtra(server, extra);
        }
        return wanted.withPorts(
                ports.broker(),
                ports.nameService(),
                Ports.bindHttp(
                        server, wanted.http().bindAddress(), wanted.http().port(), http));
    }

    /** As bound, like the others. */
    public InetSocketAddress brokerAddress() {
        return new InetSocketAddress(listeners.bindAddress(), listeners.brokerPort());
    }

    public InetSocketAddress vipAddress() {
        return new InetSocketAddress(
                listeners.bindAddress(), new Ports(listeners.brokerPort(), listeners.nameServicePort()).vip());
    }

    public InetSocketAddress nameServiceAddress() {
        return new InetSocketAddress(listeners.bindAddress(), listeners.nameServicePort());
    }

    public InetSocketAddress httpAddress() {
        return new InetSocketAddress(
                listeners.http().bindAddress(), listeners.http().port());
    }

    /** Stops accepting, answers what is in flight, and stops the store cleanly. */
    @Override
    public synchronized void close() throws IOException {
        if (closed) {
            return;
        }
        closed = true;
        try (security;
                store;
                writer;
                desk;
                server) {
            registrations.close(); // first, so that no more clients are sent here
        }
    }
}
