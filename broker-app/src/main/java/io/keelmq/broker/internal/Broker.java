package io.keelmq.broker.internal;

import io.keelmq.broker.internal.http.HttpConnections;
import io.keelmq.broker.internal.http.Readiness;
import io.keelmq.broker.internal.inspect.Desk;
import io.keelmq.broker.internal.metadata.MetadataWriter;
import io.keelmq.broker.internal.network.Ports;
import io.keelmq.broker.internal.network.Server;
import io.keelmq.commitlog.internal.disk.Disk;
import io.keelmq.commitlog.internal.disk.SystemDisk;
import io.keelmq.commitlog.internal.disk.Time;
import io.keelmq.message.internal.Host;
import io.keelmq.store.internal.MessageStore;
import io.keelmq.store.internal.support.Progress;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.LinkedHashMap;
import java.util.Map;

/** A running broker with its name service. Several can run in one JVM. */
public final class Broker implements Closeable {
    private final InetAddress bindAddress;
    private final Ports ports;
    private final Server server;
    private final MessageStore store;
    private final int httpPort;
    private final MetadataWriter writer = new MetadataWriter();
    private final Desk desk = new Desk();
    private boolean closed;

    private Broker(InetAddress bindAddress, Ports ports, int httpPort, Server server, MessageStore store) {
        this.httpPort = httpPort;
        this.bindAddress = bindAddress;
        this.ports = ports;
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
        Server server = new Server(
                config.eventLoops() > 0
                        ? config.eventLoops()
                        : Runtime.getRuntime().availableProcessors());
        Closeable running = server::close;
        try {
            // Before the store, so that a clash does not wait for a long recovery.
            Ports ports = Ports.bind(server, config.bindAddress(), config.listenPort(), config.nameServicePort());
            Readiness readiness = new Readiness(Progress.logged(Time.SYSTEM));
            int httpPort = Ports.bindHttp(
                    server,
                    config.bindAddress(),
                    config.http().port(),
                    new HttpConnections(readiness, config.http().allowedHosts()));
            InetSocketAddress advertised = new InetSocketAddress(config.advertisedAddress(), ports.broker());
            MessageStore store = MessageStore.open(config.store().with(Host.of(advertised)), disk, readiness);
            Broker broker = new Broker(config.bindAddress(), ports, httpPort, server, store);
            running = broker;
            Services services = new Services(config, advertised, store, broker.writer, time);
            store.onVisible(services::onVisible);
            Map<String, String> shown = new LinkedHashMap<>(inForce);
            Map.of("listenPort", ports.broker(), "namesrvListenPort", ports.nameService(), "httpListenPort", httpPort)
                    .forEach((key, port) -> shown.put(key, port.toString()));
            OperatorServices operators = new OperatorServices(
                    config.withPorts(ports.broker(), ports.nameService(), httpPort),
                    shown,
                    store,
                    services.forOperators(),
                    broker.desk,
                    time);
            server.serve(time, loop -> operators.addTo(services.routesFor(loop)), services::housekeeping);
            readiness.run(operators.forHttp());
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

    /** As bound, like the others. */
    public InetSocketAddress brokerAddress() {
        return new InetSocketAddress(bindAddress, ports.broker());
    }

    public InetSocketAddress vipAddress() {
        return new InetSocketAddress(bindAddress, ports.vip());
    }

    public InetSocketAddress nameServiceAddress() {
        return new InetSocketAddress(bindAddress, ports.nameService());
    }

    public InetSocketAddress httpAddress() {
        return new InetSocketAddress(bindAddress, httpPort);
    }

    /** Stops accepting, answers what is in flight, and stops the store cleanly. */
    @Override
    public synchronized void close() throws IOException {
        if (closed) {
            return;
        }
        closed = true;
        try (store;
                writer;
                desk) {
            server.close();
        }
    }
}
