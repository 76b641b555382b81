package io.keelmq.replication.internal;

import io.keelmq.store.internal.replica.StoreReplica;
import io.keelmq.store.internal.support.WakeUpSignal;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes the broker serve clients when Ratis elects this node, and stop when it loses leadership. Supervisor thread
 * only, except {@link #isLeader}.
 */
final class LeaderLifecycle {
    private static final Logger LOG = LoggerFactory.getLogger(LeaderLifecycle.class);
    private static final Duration COMMIT_TIMEOUT = Duration.ofSeconds(10);

    private final String node;
    private final ReplicaHost host;
    private final EntryApplier applier;
    private final ReplicaStoreManager storeManager;
    private final PeerMonitor monitor;
    private final WakeUpSignal wakeUp;
    private volatile @Nullable EpochReplicator replicator;
    private long notLeaderNanos = System.nanoTime();

    LeaderLifecycle(
            String node,
            ReplicaHost host,
            EntryApplier applier,
            ReplicaStoreManager storeManager,
            PeerMonitor monitor,
            WakeUpSignal wakeUp) {
        this.node = node;
        this.host = host;
        this.applier = applier;
        this.storeManager = storeManager;
        this.monitor = monitor;
        this.wakeUp = wakeUp;
    }

    /** Thread-safe. */
    boolean isLeader() {
        EpochReplicator current = replicator;
        return current != null && current.isCurrent();
    }

    void endEpochIfLost() throws IOException {
        EpochReplicator current = replicator;
        if (current != null && current.replica.hasFailed()) {
            transferLeadership(null);
        } else if (current != null && !(current.isCurrent() && !applier.needsReopen())) {
            endEpoch(current);
        }
    }

    /**
     * Throws while this node's disk is full, which keeps other nodes from choosing it as their successor. A leader first
     * transfers leadership if another node has space; otherwise it goes on serving reads.
     */
    void requireDiskSpace() throws IOException {
        StoreReplica replica = applier.replica();
        if (replica != null && replica.isDiskFull()) {
            if (isLeader() && monitor.lastRound().successor().isPresent()) {
                transferLeadership(null);
            }
            throw new IOException("its disk is full");
        }
    }

    private void endEpoch(EpochReplicator current) throws IOException {
        replicator = null;
        current.end();
        LOG.info("No longer the leader");
        storeManager.close();
    }

    void beginEpochIfElected(@Nullable ConsensusLog raft) throws IOException {
        StoreReplica replica = applier.replica();
        if (replicator != null || raft == null || !raft.isLeader()) {
            notLeaderNanos = System.nanoTime();
        } else if (replica != null && storeManager.isComplete() && raft.isLeaderReady()) {
            ClusterIdentity identity = applier.state().committed().identity();
            beginEpoch(raft, replica, identity.exists() ? identity : createIdentity(raft, replica));
        }
    }

    /**
     * Creates the identity of a new replica set. Returns {@link ClusterIdentity#NONE} if another node has, or may have,
     * data to start with.
     */
    private ClusterIdentity createIdentity(ConsensusLog raft, StoreReplica replica) throws IOException {
        if (!applier.state().hasStandaloneData()) {
            PeerMonitor.Round round = monitor.probeAll();
            ProbeResult nodeWithData = round.where(status -> status.state().hasStandaloneData())
                    .findAny()
                    .orElse(null);
            if (nodeWithData != null) {
                raft.transferLeadership(nodeWithData.peer().id());
                return ClusterIdentity.NONE;
            }
            if (round.where(any -> true).count() < round.others().size()
                    && System.nanoTime() - notLeaderNanos < ReplicaSetJoiner.FORMATION_WAIT_NANOS / 2) {
                return ClusterIdentity.NONE;
            }
        }
        return new ClusterIdentity(
                newId(), node, replica.fileBytes(), applier.state().logEnd());
    }

    private static long newId() {
        return ThreadLocalRandom.current().nextLong(1, Long.MAX_VALUE);
    }

    private void beginEpoch(ConsensusLog raft, StoreReplica replica, ClusterIdentity identity) throws IOException {
        LeaderEpoch epoch = new LeaderEpoch(newId(), node, raft.term(), host.clientAddresses());
        if (!identity.exists()
                || !raft.submit(new RaftEntry.BeginEpoch(identity, epoch), COMMIT_TIMEOUT)
                        .join()
                || !applier.beginOwnEpoch(epoch)) {
            return;
        }
        EpochReplicator started = new EpochReplicator(epoch, raft, replica, COMMIT_TIMEOUT, wakeUp);
        try {
            replica.becomeLeader(started);
            host.becomeLeader(epoch.term());
        } catch (IOException | RuntimeException e) {
            endEpoch(started);
            throw e;
        }
        replicator = started;
        LOG.info("Leader of the replica set in term {}", epoch.term());
    }

    private static void awaitCommitted(StoreReplica replica) {
        try {
            replica.awaitCommitted();
        } catch (IOException e) { // a node that cannot write has all the more reason to transfer leadership
            LOG.warn("Could not commit the last writes as the leader: {}", e.getMessage());
        }
    }

    /**
     * Responds to the requests in flight first, so that clients need not resend. Null chooses the most advanced
     * follower.
     */
    void transferLeadership(@Nullable String to) throws IOException {
        EpochReplicator current = replicator;
        if (current == null) {
            throw new IOException(node + " is not the leader");
        }
        try (Closeable ending = () -> endEpoch(current)) {
            String successor = to != null
                    ? to
                    : monitor.probeAll()
                            .successor()
                            .map(other -> other.peer().id())
                            .orElse(null);
            host.disconnectClients();
            if (!current.replica.hasFailed()) {
                awaitCommitted(current.replica);
            }
            if (successor != null) {
                current.raft.transferLeadership(successor);
            }
        }
    }
}
