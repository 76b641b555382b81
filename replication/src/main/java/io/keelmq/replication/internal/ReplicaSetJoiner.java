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
 * Gets the node into its group, and back in when the Raft log cannot. A node that has lost its log has forgotten what it
 * acknowledged, so it takes no part until the others, by themselves, have told it all that is agreed. One thread.
 */
final class ReplicaSetJoiner {
    private static final Logger LOG = LoggerFactory.getLogger(ReplicaSetJoiner.class);

    /** A majority waits this long for the rest before it founds a group: one of those may bring data. */
    static final long FOUNDING_NANOS = TimeUnit.SECONDS.toNanos(10);

    private static final long WRITE_RETRY_NANOS = TimeUnit.SECONDS.toNanos(5);

    private final String node;
    private final RatisServerManager servers;
    private final RaftLogFiles log;
    private final RaftLogRecovery recovery;
    private final Path damagedFolder;
    private final PeerMonitor survey;
    private final EntryApplier applier;
    private final ReplicaStoreManager custody;
    private final StallDetector stalls;
    private long noMajorityNanos = System.nanoTime();
    private boolean foreign;
    private boolean diverged;

    /** What is wrong with the Raft log; null if nothing is. */
    private @Nullable String damage;

    private volatile boolean waitsForPeers;
    private volatile boolean lossAccepted;
    private @Nullable Throwable writeFailure;
    private long restBeganNanos;

    ReplicaSetJoiner(
            String node,
            RatisServerManager servers,
            RaftLogFiles log,
            PeerMonitor survey,
            EntryApplier applier,
            ReplicaStoreManager custody,
            Path damagedFolder) {
        this.damagedFolder = damagedFolder;
        recovery = new RaftLogRecovery(log, node);
        this.node = node;
        this.servers = servers;
        this.log = log;
        this.survey = survey;
        this.applier = applier;
        this.custody = custody;
        stalls = new StallDetector(node, applier);
    }

    void step() throws IOException {
        restAfterFailedWrite();
        RatisServer consensus = servers.current();
        PeerMonitor.Round round = consensus == null ? survey.now() : survey.last();
        foreign |= applier.isForeign()
                || (!(consensus != null && consensus.info().isLeader())
                        && round.leader()
                                .filter(leader -> applier.holding()
                                        .isForeignTo(leader.required().agreed().founding(), node))
                                .isPresent());
        diverged |= round.leader()
                .filter(leader -> hasDivergedFrom(leader.required().agreed()))
                .isPresent();
        if (foreign) {
            servers.close();
            throw new IOException(
                    "its store has other data than the group's, and is left as it is. To join with an empty store, move this one aside and start again");
        } else if (diverged) {
            String problem =
                    "it has messages that the replica set gave up when a loss was accepted, and its store is left as it is."
                            + " To join with an empty store, move this one aside and start again";
            servers.showWaiting(problem);
            throw new IOException(problem);
        } else if (consensus != null && consensus.isAlive()) {
            waitsForPeers = false;
            lossAccepted = false;
            noMajorityNanos = System.nanoTime();
            if (stalls.needsSnapshot(consensus, round)) {
                takeStateOf(round.leader().orElseThrow());
            }
        } else if (damage != null) {
            awaitPeers("its Raft log is damaged (" + damage + ")");
        } else if (log.exist()) {
            resume();
        } else {
            enter(round);
        }
    }

    private boolean hasDivergedFrom(CommittedState leaders) {
        return applier.holding().agreed().hasDivergedFrom(leaders);
    }

    /** Lets a node that waits for its peers take part with what it still has. Returns false if it does not wait. Any thread. */
    boolean acceptLoss() {
        lossAccepted = waitsForPeers;
        return lossAccepted;
    }

    /** Only a new server writes again. Meanwhile the node is away, so the others elect and count without it. */
    private void restAfterFailedWrite() throws IOException {
        RatisServer consensus = servers.current();
        if (consensus != null && consensus.logFailure() != null) {
            writeFailure = consensus.logFailure();
            servers.close();
            restBeganNanos = System.nanoTime(); // only now, as the stop can take longer than the rest
        }
        if (writeFailure != null && System.nanoTime() - restBeganNanos < WRITE_RETRY_NANOS) {
            noMajorityNanos = System.nanoTime();
            throw new IOException("it cannot write its Raft log: " + Throwables.describe(writeFailure), writeFailure);
        }
    }

    private void enter(PeerMonitor.Round round) throws IOException {
        boolean knowsGroup = applier.holding().agreed().founding().exists();
        boolean groupExists = round.others().stream()
                .anyMatch(other -> other.kind() == ProbeResult.Kind.WAITING
                        || other.shows(standing -> standing.agreed().founding().exists()));
        if (!knowsGroup && !groupExists) {
            servers.showWaiting(null);
            found(round);
            return;
        }
        noMajorityNanos = System.nanoTime();
        if (knowsGroup && !custody.isWhole()) {
            servers.showWaiting("");
        } else {
            awaitPeers("it has no Raft log");
        }
    }

    /** The node may have acknowledged entries that it no longer has, so it must not vote until a leader has replaced them. */
    private void awaitPeers(String cause) throws IOException {
        boolean knowsGroup = applier.holding().agreed().founding().exists();
        Optional<CommittedState> confirmed = survey.confirmed();
        if (confirmed.isEmpty() && !lossAccepted) {
            String problem = cause + ", and it waits until the other nodes have a leader."
                    + " If they never will: bin/admin.sh cluster accept-loss " + node;
            servers.showWaiting(problem);
            waitsForPeers = true;
            throw new IOException(problem);
        }
        if (confirmed.isEmpty() && !knowsGroup && damage == null) {
            copyFromFurthestPeer();
            return;
        }
        waitsForPeers = false;
        lossAccepted = false;
        if (confirmed.isEmpty()) {
            continueWithLoss(cause);
        } else if (applier.holding().isForeignTo(confirmed.get().founding(), node)) {
            foreign = true;
        } else if (!knowsGroup && damage == null) {
            servers.showWaiting("");
            custody.install(confirmed.get()); // the long copy comes first
        } else {
            restartFrom(confirmed.get());
        }
    }

    /** Ratis does not count the vote of a node that has nothing, so a wiped node needs some state before an accepted loss helps. */
    private void copyFromFurthestPeer() throws IOException {
        CommittedState furthest = survey.last()
                .where(standing -> standing.agreed().founding().exists())
                .map(other -> other.required().agreed())
                .max(Comparator.comparingLong(CommittedState::index))
                .orElseThrow(
                        () -> new IOException("it is empty, and waits for a node that takes part, to copy its data"));
        if (applier.holding().isForeignTo(furthest.founding(), node)) {
            foreign = true;
        } else {
            custody.install(furthest);
        }
    }

    private void continueWithLoss(String cause) throws IOException {
        servers.close();
        custody.save();
        Path archive = damagedFolder.resolve("raft-" + System.currentTimeMillis());
        long lastIndex = recovery.acceptLoss(custody.saved().holding().agreed(), archive);
        LOG.warn(
                "An operator has accepted a loss on this node: {}. It goes on from entry {}; the old segments, if any, are in {}",
                cause,
                lastIndex,
                archive);
        resume();
    }

    private void found(PeerMonitor.Round round) throws IOException {
        long absent = round.others().stream()
                .filter(other -> other.kind() == ProbeResult.Kind.ABSENT || other.kind() == ProbeResult.Kind.OUTSIDE)
                .count();
        if (2 * absent >= survey.members().size()) {
            noMajorityNanos = System.nanoTime();
        }
        if (absent > 0 && System.nanoTime() - noMajorityNanos < FOUNDING_NANOS) {
            throw new IOException("it waits for the other nodes, to form the group");
        }
        servers.takePart(survey.members());
    }

    private void resume() throws IOException {
        servers.close();
        CommittedState own = applier.holding().agreed();
        if (custody.saved().logIsVoid()) {
            recovery.reset(own);
            custody.logWasDropped();
        }

        log.force();
        damage = recovery.recover(custody.saved().holding().agreed().index()).orElse(null);
        if (damage != null) {
            LOG.error(
                    "The Raft log in {} is damaged: {}. This node takes no part until a leader has replaced it",
                    log.folder(),
                    damage);
            return;
        }
        servers.takePart(survey.members());
        stalls.startOver();
    }

    /** Only what is asked after the stop covers all that this node has acknowledged, and so may replace its log. */
    private void takeStateOf(ProbeResult leader) throws IOException {
        servers.close();
        // Without this node the leader may have no majority, and may have stepped down.
        Optional<CommittedState> agreed = survey.confirmed()
                .or(() -> Optional.ofNullable(survey.look(leader.peer()).standing())
                        .map(NodeStatus::agreed))
                .filter(state -> state.index() >= leader.required().agreed().index());
        if (agreed.isPresent()) {
            restartFrom(agreed.get());
        }
    }

    private void restartFrom(CommittedState agreed) throws IOException {
        if (hasDivergedFrom(agreed)) {
            diverged = true;
            return;
        }
        LOG.info("Going on from entry {} of the group", agreed.index());
        servers.close();
        if (agreed.index() >= applier.holding().agreed().index()) {
            custody.install(agreed);
            resume();
        }
    }
}
