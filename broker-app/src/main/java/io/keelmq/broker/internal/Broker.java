package io.keelmq.broker.internal;

import io.keelmq.broker.internal.http.HttpConnections;
import io.keelmq.broker.internal.http.Readiness;
import io.keelmq.broker.internal.nameservice.Registry;
import io.keelmq.broker.internal.network.Listener;
import io.keelmq.broker.internal.network.Ports;
import io.keelmq.broker.internal.network.Server;
import io.keelmq.broker.internal.security.Security;
import io.keelmq.broker.internal.settings.StartupSettings;
import io.keelmq.commitlog.internal.disk.Disk;
import io.keelmq.commitlog.internal.disk.SystemDisk;
import io.keelmq.commitlog.internal.disk.Time;
import io.keelmq.replication.internal.ReplicaSetConfig;
import io.keelmq.store.internal.MessageStore;
import io.keelmq.store.internal.support.ProgressListener;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;

/** A running broker with its name service. Several can run in one JVM. */
public final class Broker implements Closeable {
    private final Listeners listeners;
    private final Security security;
    private final Server server;
    private Closeable serving = () -> {};
    private Duration retention = Duration.ZERO;
    private boolean closed;

    private Broker(Listeners listeners, Security security, Server server) {
        this.listeners = listeners;
        this.security = security;
        this.server = server;
    }

    /**
     * Returns once a send would succeed or, in a group, once the store is open. A failure's message is fit for the operator, and nothing is left running.
     *
     * @param inForce the settings as operators are shown them
     */
    public static Broker start(BrokerConfig config, StartupSettings inForce) throws IOException {
        return start(config, inForce, Time.SYSTEM, SystemDisk.INSTANCE);
    }

    /** The clock is that of connections, members, locks and the doctor; the store keeps its own. */
    static Broker start(BrokerConfig config, StartupSettings inForce, Time time, Disk disk) throws IOException {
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
            Readiness readiness = new Readiness(ProgressListener.logged(Time.SYSTEM));
            Listeners listeners = bind(
                    server,
                    config.listeners(),
                    new HttpConnections(readiness, config.listeners().http().allowedHosts(), security));
            BrokerConfig bound = config.with(config.store().with(listeners.storeHost()), listeners);
            Broker broker = new Broker(listeners, security, server);
            running = broker;
            StartupSettings shown = inForce.withPorts(
                    listeners.brokerPort(),
                    listeners.nameServicePort(),
                    listeners.http().port());
            broker.serve(new Front(bound, shown, security, server, readiness, new Registry(time), time), disk);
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

    private void serve(Front front, Disk disk) throws IOException {
        ReplicaSetConfig group = front.config().group();
        if (group != null) {
            Member member = new Member(front, group, disk);
            serving = member;
            member.start();
            retention = member.retention();
            return;
        }
        Run run = new Run(MessageStore.open(front.config().store(), disk, front.readiness()), disk);
        serving = () -> {
            try (run;
                    server) {
                run.leaveRoutes();
            }
        };
        run.serve(front, null);
        run.lead(0);
        retention = run.retention();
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

    /** The retention at the start, which a live setting may have changed from that of the file. */
    public Duration retention() {
        return retention;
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
                server) {
            serving.close();
        }
    }
}
