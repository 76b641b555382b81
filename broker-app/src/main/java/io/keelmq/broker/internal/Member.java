package io.keelmq.broker.internal;

import io.keelmq.commitlog.internal.disk.Disk;
import io.keelmq.replication.internal.ReplicaHost;
import io.keelmq.replication.internal.ReplicaSetConfig;
import io.keelmq.replication.internal.ReplicaSetNode;
import io.keelmq.store.internal.MessageStore;
import io.keelmq.store.internal.repair.PeerLogSource;
import io.keelmq.store.internal.replica.StoreReplica;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A broker in a replicated group, whose node says when it serves. */
final class Member implements ReplicaHost, Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(Member.class);

    private final Front front;
    private final Disk disk;
    private final ReplicaSetNode node;
    private @Nullable Run run;
    private volatile Duration retention;

    Member(Front front, ReplicaSetConfig settings, Disk disk) throws IOException {
        this.front = front;
        this.disk = disk;
        retention = front.config().store().retention().maxAge();
        node = new ReplicaSetNode(settings, front.config().store(), disk, this);
    }

    void start() throws IOException {
        node.start();
    }

    /** As it was when the store was last opened. */
    Duration retention() {
        return retention;
    }

    @Override
    public StoreReplica openStore(long agreedEnd, PeerLogSource spares) throws IOException {
        MessageStore store =
                MessageStore.openReplica(front.config().store(), disk, front.readiness(), agreedEnd, spares);
        Run opened = new Run(store, disk);
        try {
            opened.serve(front, node);
        } catch (RuntimeException e) {
            opened.close();
            throw e;
        }
        run = opened;
        retention = opened.retention();
        return store.replica();
    }

    @Override
    public List<String> clientAddresses() {
        return front.config().listeners().addresses();
    }

    @Override
    public void becomeLeader(long term) {
        Objects.requireNonNull(run).lead(term);
    }

    @Override
    public void disconnectClients() {
        front.readiness().suspend();
        try {
            Objects.requireNonNull(run).leaveRoutes();
        } catch (IOException e) {
            LOG.warn("Could not leave the routes of other name servers: {}", e.getMessage());
        }
        front.registry().overlookDisconnects();
        front.server().dismissClients();
    }

    @Override
    public void closeStore() throws IOException {
        try (Run closing = run) {
            run = null;
        }
    }

    @Override
    public void close() throws IOException {
        node.close();
    }
}
