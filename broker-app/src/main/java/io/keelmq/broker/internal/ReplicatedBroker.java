package io.keelmq.broker.internal;

import static java.util.Objects.requireNonNull;

import io.keelmq.broker.internal.config.BrokerConfig;
import io.keelmq.broker.internal.settings.StartupSettings;
import io.keelmq.commitlog.internal.disk.Disk;
import io.keelmq.commitlog.internal.disk.Time;
import io.keelmq.replication.internal.ReplicaHost;
import io.keelmq.replication.internal.ReplicaSetNode;
import io.keelmq.store.internal.MessageStore;
import io.keelmq.store.internal.repair.PeerLogSource;
import io.keelmq.store.internal.replica.StoreReplica;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs a broker as one node of a replica set. The Raft node tells it when to open its store, lead, and close the store again. */
final class ReplicatedBroker implements ReplicaHost, Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(ReplicatedBroker.class);

    private final BrokerConfig config;
    private final StartupSettings startup;
    private final ProcessResources process;
    private final Disk disk;
    private final Time time;
    private final ReplicaSetNode node;
    private @Nullable BrokerInstance instance;
    private volatile Duration retention;

    ReplicatedBroker(BrokerConfig config, StartupSettings startup, ProcessResources process, Disk disk, Time time)
            throws IOException {
        this.config = config;
        this.startup = startup;
        this.process = process;
        this.disk = disk;
        this.time = time;
        retention = config.store().retention().maxAge();
        node = new ReplicaSetNode(requireNonNull(config.replicaSet()), config.store(), disk, this);
    }

    void start() throws IOException {
        node.start();
    }

    /** The retention as it was when the store was last opened. */
    Duration retention() {
        return retention;
    }

    @Override
    public StoreReplica openStore(long commitPosition, PeerLogSource peers) throws IOException {
        MessageStore store =
                MessageStore.openReplica(config.store(), disk, process.recoveryProgress(), commitPosition, peers);
        BrokerInstance opened = new BrokerInstance(config, store, node, time);
        try {
            opened.serve(process, startup, disk);
        } catch (RuntimeException e) {
            opened.close();
            throw e;
        }
        instance = opened;
        retention = opened.retention();
        return store.replica();
    }

    @Override
    public List<String> clientAddresses() {
        return config.listeners().addresses();
    }

    @Override
    public void becomeLeader(long term) {
        requireNonNull(instance).becomeLeader(term);
    }

    @Override
    public void disconnectClients() {
        process.readiness.setStarting();
        try {
            requireNonNull(instance).leaveRoutes();
        } catch (IOException e) {
            LOG.warn("Could not leave the routes of other name servers: {}", e.getMessage());
        }
        process.registry.ignoreDisconnects();
        process.server.disconnectClients();
    }

    @Override
    public void closeStore() throws IOException {
        try (BrokerInstance closing = instance) {
            instance = null;
        }
    }

    @Override
    public void close() throws IOException {
        node.close();
    }
}
