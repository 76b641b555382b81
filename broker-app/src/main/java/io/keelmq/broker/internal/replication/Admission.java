package io.keelmq.broker.internal.replication;

import java.io.IOException;
import java.util.HashSet;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.apache.ratis.io.CorruptedFileException;
import org.apache.ratis.protocol.exceptions.ChecksumException;
import org.apache.ratis.server.protocol.TermIndex;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gets the node into its group, and back in when the Raft log cannot. A node that has lost its log has forgotten what it
 * acknowledged, so it takes no part until the others, by themselves, have told it all that is agreed. One thread.
 */
final class Admission {
    private static final Logger LOG = LoggerFactory.getLogger(Admission.class);

    /** A majority waits this long for the rest before it founds a group: one of those may bring data. */
    static final long FOUNDING_NANOS = TimeUnit.SECONDS.toNanos(10);

    private static final long STALL_NANOS = TimeUnit.SECONDS.toNanos(2);

    /** Ratis's leader never lowers what it believes a follower to have, and can then offer it the wrong entries for ever. */
    private static final long STUCK_NANOS = TimeUnit.SECONDS.toNanos(8);

    private final String node;
    private final Servers servers;
    private final RaftLogFiles log;
    private final Survey survey;
    private final Applier applier;
    private final Custody custody;
    private long noMajorityNanos = System.nanoTime();
    private long movedNanos = System.nanoTime();
    private long leaderlessNanos = System.nanoTime();
    private long reconnectedNanos = System.nanoTime();
    private long seenCommit;
    private final Set<String> silent = new HashSet<>();
    private boolean foreign;

    Admission(String node, Servers servers, RaftLogFiles log, Survey survey, Applier applier, Custody custody) {
        this.node = node;
        this.servers = servers;
        this.log = log;
        this.survey = survey;
        this.applier = applier;
        this.custody = custody;
    }

    void step() throws IOException {
        Consensus consensus = servers.current();
        Survey.Round round = consensus == null ? survey.now() : survey.last();
        foreign |= applier.isForeign()
                || (!(consensus != null && consensus.info().isLeader())
                        && round.leader()
                                .filter(leader -> applier.holding()
                                        .isForeignTo(leader.required().agreed().founding(), node))
                                .isPresent());
        if (foreign) {
            servers.close();
            throw new IOException(
                    "its store has other data than the group's, and is left as it is. To join with an empty store, move this one aside and start again");
        } else if (consensus != null && consensus.isAlive()) {
            noMajorityNanos = System.nanoTime();
            reconnect(consensus, round);
            keepUp(consensus, round);
        } else if (log.exist()) {
            resume();
        } else {
            enter(round);
        }
    }

    private void enter(Survey.Round round) throws IOException {
        servers.showEmpty();
        boolean knowsGroup = applier.holding().agreed().founding().exists();
        if (!knowsGroup
                && round.where(standing -> standing.agreed().founding().exists())
                        .findAny()
                        .isEmpty()) {
            found(round);
            return;
        }
        noMajorityNanos = System.nanoTime();
        if (knowsGroup && !custody.isWhole()) {
            return;
        }
        Agreed agreed = survey.confirmed()
                .orElseThrow(
                        () -> new IOException("it has no Raft log, and waits until the other nodes have a leader"));
        if (applier.holding().isForeignTo(agreed.founding(), node)) {
            foreign = true;
        } else if (!knowsGroup) {
            custody.install(agreed); // the long copy comes first
        } else {
            restartFrom(agreed);
        }
    }

    private void found(Survey.Round round) throws IOException {
        long absent = round.others().stream()
                .filter(other -> other.kind() == Sighting.Kind.ABSENT || other.kind() == Sighting.Kind.OUTSIDE)
                .count();
        if (2 * absent >= survey.members().size()) {
            noMajorityNanos = System.nanoTime();
        }
        if (absent > 0 && System.nanoTime() - noMajorityNanos < FOUNDING_NANOS) {
            throw new IOException("it waits for the other nodes, to form the group");
        }
        servers.takePart(survey.members(), false);
    }

    private void resume() throws IOException {
        servers.close();
        if (custody.saved().logIsVoid()) {
            log.drop();
            custody.logWasDropped();
        }
        try {
            servers.takePart(survey.members(), false);
        } catch (IOException e) {
            if (!Causes.include(e, ChecksumException.class) && !Causes.include(e, CorruptedFileException.class)) {
                throw e;
            }
            Optional<Agreed> agreed = survey.confirmed();
            long others = survey.last().where(any -> true).count();
            if (2 * others > survey.members().size()) {
                noMajorityNanos = System.nanoTime();
            }
            if (agreed.isPresent()) {
                LOG.warn("Dropping the Raft log, which is damaged: {}", Causes.describe(e));
                restartFrom(agreed.get());
            } else if (System.nanoTime() - noMajorityNanos < FOUNDING_NANOS) {
                throw new IOException("its Raft log is damaged, and it waits until the other nodes have a leader", e);
            } else { // a power cut may have torn the last entry on all nodes
                LOG.warn(
                        "Cutting the Raft log before its damage, as the others have no majority: {}",
                        Causes.describe(e));
                servers.takePart(survey.members(), true);
            }
        }
        movedNanos = System.nanoTime();
        Agreed own = applier.holding().agreed();
        if (Objects.requireNonNull(servers.current()).logEndsBefore(own.index())) {
            restartFrom(own); // Ratis could not append behind the hole
        }
    }

    /** So that this node can ask for their votes at once. A leader sees to its connections by itself. */
    private void reconnect(Consensus consensus, Survey.Round round) {
        for (Sighting other : round.others()) {
            String id = other.peer().id();
            if (other.standing() == null) {
                silent.add(id);
            } else if (silent.remove(id) && consensus.info().isFollower()) {
                consensus.reconnect(id);
            }
        }
    }

    private void keepUp(Consensus consensus, Survey.Round round) throws IOException {
        long commit = consensus.log().getLastCommittedIndex();
        long now = System.nanoTime();
        Standing leader = round.leader().map(Sighting::required).orElse(null);
        if (commit != seenCommit
                || applier.isOutdated()
                || consensus.info().isLeader()
                || (leader != null && leader.agreed().index() <= commit)) {
            seenCommit = commit;
            movedNanos = now;
        }
        if (leader == null) {
            leaderlessNanos = now;
        }
        if (now - movedNanos < STALL_NANOS) {
            return;
        }
        if (leader == null && now - reconnectedNanos > STALL_NANOS) {
            reconnectedNanos = now;
            round.where(any -> consensus.leader() == null)
                    .forEach(other -> consensus.reconnect(other.peer().id()));
        } else if (leader != null
                && isBeyondLog(consensus, leader, Math.min(now - movedNanos, now - leaderlessNanos))) {
            takeStateOf(round.leader().orElseThrow().peer());
        }
    }

    /** Only what is asked after the stop covers all that this node has acknowledged, and so may replace its log. */
    private void takeStateOf(Peer leader) throws IOException {
        servers.close();
        // Without this node the leader may have no majority, and may have stepped down.
        Optional<Agreed> agreed = survey.confirmed()
                .or(() -> Optional.ofNullable(survey.look(leader).standing()).map(Standing::agreed));
        if (agreed.isPresent()) {
            restartFrom(agreed.get());
        }
    }

    /** For a node that is behind the leader, and has not moved for a time. */
    private boolean isBeyondLog(Consensus consensus, Standing leader, long stalledNanos) {
        Agreed theirs = leader.agreed();
        boolean purged = leader.firstIndex() > Math.max(0, seenCommit); // what lies behind the commit may not match
        boolean removed = !theirs.hasMember(node) && applier.holding().agreed().hasMember(node);
        boolean stuck = stalledNanos > STUCK_NANOS && theirs.hasMember(node);
        return (purged || removed || stuck)
                && theirs.founding().exists()
                && !consensus.log().contains(TermIndex.valueOf(theirs.term(), theirs.index()));
    }

    private void restartFrom(Agreed agreed) throws IOException {
        LOG.info("Going on from entry {} of the group", agreed.index());
        servers.close();
        if (agreed.index() >= applier.holding().agreed().index()) {
            custody.install(agreed);
            resume();
        }
    }
}
