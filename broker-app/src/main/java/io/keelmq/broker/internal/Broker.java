package io.keelmq.broker.internal;

import io.keelmq.broker.internal.config.BrokerConfig;
import io.keelmq.broker.internal.config.Listeners;
import io.keelmq.broker.internal.settings.StartupSettings;
import io.keelmq.commitlog.internal.disk.Disk;
import io.keelmq.commitlog.internal.disk.SystemDisk;
import io.keelmq.commitlog.internal.disk.Time;
import io.keelmq.remoting.internal.RemotingPorts;
import io.keelmq.store.internal.MessageStore;
import io.keelmq.transport.internal.NetworkServer;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;

/** Starts and stops one broker with its name service. Several can run in one JVM. */
public final class Broker implements Closeable {
    private final ProcessResources process;
    private Listeners listeners;
    private Closeable serving = () -> {};
    private Duration retention = Duration.ZERO;
    private boolean closed;

    private Broker(ProcessResources process, Listeners listeners) {
        this.process = process;
        this.listeners = listeners;
    }

    /**
     * Returns once a send would succeed or, in a replica set, once the store is open. If it fails, nothing is left running,
     * and the exception's message is meant for the operator.
     *
     * @param startup the settings as they are shown to operators
     */
    public static Broker start(BrokerConfig config, StartupSettings startup) throws IOException {
        return start(config, startup, Time.SYSTEM, SystemDisk.INSTANCE);
    }

    /** The clock drives connections, members, locks and the doctor. The store keeps its own. */
    static Broker start(BrokerConfig config, StartupSettings startup, Time time, Disk disk) throws IOException {
        MessageStore.checkNotInUse(config.store()); // a second broker would find its ports taken too, but this says why
        Broker broker = new Broker(new ProcessResources(config, time), config.listeners());
        try {
            broker.serve(config, startup, time, disk);
            return broker;
        } catch (IOException | RuntimeException | Error failure) {
            try {
                broker.close();
            } catch (IOException alsoFailed) {
                failure.addSuppressed(alsoFailed);
            }
            throw failure;
        }
    }

    private void serve(BrokerConfig wanted, StartupSettings given, Time time, Disk disk) throws IOException {
        // The ports come before the store, so that a clash does not have to wait for a long recovery.
        listeners = process.bind(wanted.listeners());
        BrokerConfig config = wanted.with(wanted.store().with(listeners.storeHost()), listeners);
        StartupSettings startup = given.withPorts(
                listeners.brokerPort(),
                listeners.nameServicePort(),
                listeners.http().port());
        if (config.replicaSet() != null) {
            ReplicatedBroker replica = new ReplicatedBroker(config, startup, process, disk, time);
            serving = replica;
            replica.start();
            retention = replica.retention();
            return;
        }
        BrokerInstance instance = new BrokerInstance(
                config, MessageStore.open(config.store(), disk, process.recoveryProgress()), null, time);
        serving = () -> {
            try (instance;
                    NetworkServer server = process.server) {
                instance.leaveRoutes();
            }
        };
        instance.serve(process, startup, disk);
        instance.becomeLeader(0);
        retention = instance.retention();
    }

    /** The retention at the start. A stored live setting may have changed it from that of the file. */
    public Duration retention() {
        return retention;
    }

    /** This and the following addresses have the ports that were bound. */
    public InetSocketAddress brokerAddress() {
        return new InetSocketAddress(listeners.bindAddress(), listeners.brokerPort());
    }

    public InetSocketAddress vipAddress() {
        return new InetSocketAddress(listeners.bindAddress(), RemotingPorts.vipPortOf(listeners.brokerPort()));
    }

    public InetSocketAddress nameServiceAddress() {
        return new InetSocketAddress(listeners.bindAddress(), listeners.nameServicePort());
    }

    public InetSocketAddress httpAddress() {
        return new InetSocketAddress(
                listeners.http().bindAddress(), listeners.http().port());
    }

    /** Stops accepting, responds to the requests in flight, and stops the store cleanly. */
    @Override
    public synchronized void close() throws IOException {
        if (closed) {
            return;
        }
        closed = true;
        try (process) {
            serving.close();
        }
    }
}
