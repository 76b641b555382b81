package io.keelmq.broker.internal.replication;

import java.io.IOException;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.apache.ratis.io.CorruptedFileException;
import org.apache.ratis.protocol.exceptions.ChecksumException;
import org.jspecify.annotations.Nullable;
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

    private static final long WRITE_RETRY_NANOS = TimeUnit.SECONDS.toNanos(5);

    private final String node;
    private final Servers servers;
    private final RaftLogFiles log;
    private final Survey survey;
    private final Applier applier;
    private final Custody custody;
    private final StallWatch stalls;
    private long noMajorityNanos = System.nanoTime();
    private boolean foreign;
    private @Nullable Throwable writeFailure;
    private long restBeganNanos;

    Admission(String node, Servers servers, RaftLogFiles log, Survey survey, Applier applier, Custody custody) {
        this.node = node;
        this.servers = servers;
        this.log = log;
        this.survey = survey;
        this.applier = applier;
        this.custody = custody;
        stalls = new StallWatch(node, applier);
    }

    void step() throws IOException {
        restAfterFailedWrite();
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
            if (stalls.needsSnapshot(consensus, round)) {
                takeStateOf(round.leader().orElseThrow());
            }
        } else if (log.exist()) {
            resume();
        } else {
            enter(round);
        }
    }

    /** Only a new server writes again. Meanwhile the node is away, so the others elect and count without it. */
    private void restAfterFailedWrite() throws IOException {
        Consensus consensus = servers.current();
        if (consensus != null && consensus.logFailure() != null) {
            writeFailure = consensus.logFailure();
            servers.close();
            restBeganNanos = System.nanoTime(); // only now, as the stop can take longer than the rest
        }
        if (writeFailure != null && System.nanoTime() - restBeganNanos < WRITE_RETRY_NANOS) {
            noMajorityNanos = System.nanoTime();
            throw new IOException("it cannot write its Raft log: " + Causes.describe(writeFailure), writeFailure);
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
        stalls.startOver();
        Agreed own = applier.holding().agreed();
        if (Objects.requireNonNull(servers.current()).logEndsBefore(own.index())) {
            restartFrom(own); // Ratis could not append behind the hole
        }
    }

    /** Only what is asked after the stop covers all that this node has acknowledged, and so may replace its log. */
    private void takeStateOf(Sighting leader) throws IOException {
        servers.close();
        // Without this node the leader may have no majority, and may have stepped down.
        Optional<Agreed> agreed = survey.confirmed()
                .or(() -> Optional.ofNullable(survey.look(leader.peer()).standing())
                        .map(Standing::agreed))
                .filter(state -> state.index() >= leader.required().agreed().index());
        if (agreed.isPresent()) {
            restartFrom(agreed.get());
        }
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
