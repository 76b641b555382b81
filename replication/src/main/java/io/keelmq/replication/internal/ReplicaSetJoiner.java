package io.keelmq.replication.internal;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes this node join its replica set: it forms a new one, restarts from the local Raft log, or installs the leader's
 * state.
 *
 * <p>A node that has lost its Raft log has forgotten what it acknowledged. It must not vote until the other nodes have
 * elected a leader without it and it has copied that leader's state. Supervisor thread only.
 */
final class ReplicaSetJoiner {
    private static final Logger LOG = LoggerFactory.getLogger(ReplicaSetJoiner.class);

    /** How long a majority waits for the remaining nodes before it forms a replica set. One of them may have data. */
    static final long FORMATION_WAIT_NANOS = TimeUnit.SECONDS.toNanos(10);

    private static final long WRITE_RETRY_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final String node;
    private final RatisServerManager servers;
    private final RaftLogFiles log;
    private final RaftLogRecovery recovery;
    private final Path damagedFolder;
    private final PeerMonitor monitor;
    private final EntryApplier applier;
    private final ReplicaStoreManager storeManager;
    private final StallDetector stallDetector;
    private long noMajorityNanos = System.nanoTime();
    private boolean foreign;
    private boolean diverged;

    /** Describes the damage in the Raft log; null if the log is intact. */
    private @Nullable String damage;

    private volatile boolean waitsForPeers;
    private volatile boolean lossAccepted;
    private @Nullable Throwable writeFailure;
    private long backOffStartNanos;

    ReplicaSetJoiner(
            String node,
            RatisServerManager servers,
            RaftLogFiles log,
            PeerMonitor monitor,
            EntryApplier applier,
            ReplicaStoreManager storeManager,
            Path damagedFolder) {
        this.damagedFolder = damagedFolder;
        recovery = new RaftLogRecovery(log, node);
        this.node = node;
        this.servers = servers;
        this.log = log;
        this.monitor = monitor;
        this.applier = applier;
        this.storeManager = storeManager;
        stallDetector = new StallDetector(node, applier);
    }

    void step() throws IOException {
        backOffAfterFailedWrite();
        RatisServer ratis = servers.current();
        PeerMonitor.Round round = ratis == null ? monitor.probeAll() : monitor.lastRound();
        foreign |= applier.isForeign()
                || (!(ratis != null && ratis.isLeader())
                        && round.leader()
                                .filter(leader -> applier.state()
                                        .isForeignTo(
                                                leader.requireStatus()
                                                        .committed()
                                                        .identity(),
                                                node))
                                .isPresent());
        diverged |= round.leader()
                .filter(leader -> hasDivergedFrom(leader.requireStatus().committed()))
                .isPresent();
        if (foreign) {
            servers.close();
            throw new IOException(
                    "its store has data that does not belong to this replica set, and is left unchanged. To join with an empty store, move this one aside and start again");
        } else if (diverged) {
            String problem =
                    "it has messages that the replica set gave up when a loss was accepted, and its store is left unchanged."
                            + " To join with an empty store, move this one aside and start again";
            servers.startStandby(problem);
            throw new IOException(problem);
        } else if (ratis != null && ratis.isAlive()) {
            waitsForPeers = false;
            lossAccepted = false;
            noMajorityNanos = System.nanoTime();
            if (stallDetector.needsSnapshot(ratis, round)) {
                installSnapshotFrom(round.leader().orElseThrow());
            }
        } else if (damage != null) {
            awaitPeers("its Raft log is damaged (" + damage + ")");
        } else if (log.exist()) {
            startFromRaftLog();
        } else {
            joinWithoutRaftLog(round);
        }
    }

    private boolean hasDivergedFrom(CommittedState leaderState) {
        return applier.state().committed().hasDivergedFrom(leaderState);
    }

    /**
     * Lets a node that waits for a leader vote with the entries it still has. Returns false if it is not waiting.
     * Thread-safe.
     */
    boolean acceptLoss() {
        lossAccepted = waitsForPeers;
        return lossAccepted;
    }

    /**
     * Stops Ratis for a while after a failed log write, because only a new server writes again. The other nodes go on
     * without this one.
     */
    private void backOffAfterFailedWrite() throws IOException {
        RatisServer ratis = servers.current();
        if (ratis != null && ratis.logFailure() != null) {
            writeFailure = ratis.logFailure();
            servers.close();
            backOffStartNanos = System.nanoTime(); // set afterwards, because stopping can outlast the back-off
        }
        if (writeFailure != null && System.nanoTime() - backOffStartNanos < WRITE_RETRY_NANOS) {
            noMajorityNanos = System.nanoTime();
            throw new IOException("it cannot write its Raft log: " + Throwables.describe(writeFailure), writeFailure);
        }
    }

    private void joinWithoutRaftLog(PeerMonitor.Round round) throws IOException {
        boolean hasIdentity = applier.state().committed().identity().exists();
        boolean replicaSetExists = round.others().stream()
                .anyMatch(other -> other.kind() == ProbeResult.Kind.RECOVERING
                        || other.hasStatus(
                                status -> status.committed().identity().exists()));
        if (!hasIdentity && !replicaSetExists) {
            servers.startStandby(null);
            formReplicaSet(round);
            return;
        }
        noMajorityNanos = System.nanoTime();
        if (hasIdentity && !storeManager.isComplete()) {
            servers.startStandby("");
        } else {
            awaitPeers("it has no Raft log");
        }
    }

    /**
     * The node may have acknowledged entries that it no longer has, so it must not vote until a leader has replaced
     * them.
     */
    private void awaitPeers(String cause) throws IOException {
        boolean hasIdentity = applier.state().committed().identity().exists();
        Optional<CommittedState> confirmed = monitor.fetchLeaderState();
        if (confirmed.isEmpty() && !lossAccepted) {
            String problem = cause + ", and it waits until the other nodes have a leader."
                    + " If they never will: bin/admin.sh cluster accept-loss " + node;
            servers.startStandby(problem);
            waitsForPeers = true;
            throw new IOException(problem);
        }
        if (confirmed.isEmpty() && !hasIdentity && damage == null) {
            copyFromFurthestPeer();
            return;
        }
        waitsForPeers = false;
        lossAccepted = false;
        if (confirmed.isEmpty()) {
            continueWithLoss(cause);
        } else if (applier.state().isForeignTo(confirmed.get().identity(), node)) {
            foreign = true;
        } else if (!hasIdentity && damage == null) {
            servers.startStandby("");
            storeManager.install(confirmed.get()); // copy the CommitLog before Ratis starts
        } else {
            restartFrom(confirmed.get());
        }
    }

    /** Ratis ignores the vote of a node with an empty log, so a wiped node first needs some state from a peer. */
    private void copyFromFurthestPeer() throws IOException {
        CommittedState furthest = monitor.lastRound()
                .where(status -> status.committed().identity().exists())
                .map(other -> other.requireStatus().committed())
                .max(Comparator.comparingLong(CommittedState::index))
                .orElseThrow(
                        () -> new IOException("it is empty, and waits for a participating node to copy data from"));
        if (applier.state().isForeignTo(furthest.identity(), node)) {
            foreign = true;
        } else {
            storeManager.install(furthest);
        }
    }

    private void continueWithLoss(String cause) throws IOException {
        servers.close();
        storeManager.save();
        Path archive = damagedFolder.resolve("raft-" + System.currentTimeMillis());
        long lastIndex = recovery.acceptLoss(storeManager.saved().state().committed(), archive);
        LOG.warn(
                "An operator has accepted a loss on this node: {}. It continues from entry {}; the old segments, if any, are in {}",
                cause,
                lastIndex,
                archive);
        startFromRaftLog();
    }

    private void formReplicaSet(PeerMonitor.Round round) throws IOException {
        long absent = round.others().stream()
                .filter(other ->
                        other.kind() == ProbeResult.Kind.UNREACHABLE || other.kind() == ProbeResult.Kind.NOT_ADDED)
                .count();
        if (2 * absent >= monitor.members().size()) {
            noMajorityNanos = System.nanoTime();
        }
        if (absent > 0 && System.nanoTime() - noMajorityNanos < FORMATION_WAIT_NANOS) {
            throw new IOException("it waits for the other nodes in order to form the replica set");
        }
        servers.startMember(monitor.members());
    }

    private void startFromRaftLog() throws IOException {
        servers.close();
        CommittedState own = applier.state().committed();
        if (storeManager.saved().raftLogIsObsolete()) {
            recovery.reset(own);
            storeManager.raftLogWasDeleted();
        }

        log.flush();
        damage = recovery.recover(storeManager.saved().state().committed().index())
                .orElse(null);
        if (damage != null) {
            LOG.error(
                    "The Raft log in {} is damaged: {}. This node does not vote until it has a leader's state",
                    log.folder(),
                    damage);
            return;
        }
        servers.startMember(monitor.members());
        stallDetector.reset();
    }

    /**
     * Replaces the Raft log by the leader's state. Ratis stops first, so that this state covers every entry
     * acknowledged here.
     */
    private void installSnapshotFrom(ProbeResult leader) throws IOException {
        servers.close();
        // Without this node the leader may have no majority, and may have stepped down.
        Optional<CommittedState> committed = monitor.fetchLeaderState()
                .or(() -> Optional.ofNullable(monitor.probe(leader.peer()).status())
                        .map(NodeStatus::committed))
                .filter(state ->
                        state.index() >= leader.requireStatus().committed().index());
        if (committed.isPresent()) {
            restartFrom(committed.get());
        }
    }

    private void restartFrom(CommittedState committed) throws IOException {
        if (hasDivergedFrom(committed)) {
            diverged = true;
            return;
        }
        LOG.info("Installing the replica set's state as of entry {}", committed.index());
        servers.close();
        if (committed.index() >= applier.state().committed().index()) {
            storeManager.install(committed);
            startFromRaftLog();
        }
    }
}
