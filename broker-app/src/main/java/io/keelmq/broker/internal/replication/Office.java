package io.keelmq.broker.internal.replication;

import io.keelmq.store.internal.replica.Replica;
import io.keelmq.store.internal.support.Signal;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Makes the node serve when Ratis has elected it, and stop when that is over. One thread, but for {@link #leads}. */
final class Office {
    private static final Logger LOG = LoggerFactory.getLogger(Office.class);
    private static final Duration PATIENCE = Duration.ofSeconds(10);

    private final String node;
    private final Stage stage;
    private final Applier applier;
    private final Custody custody;
    private final Survey survey;
    private final Signal attention;
    private volatile @Nullable Leadership leadership;
    private long idleNanos = System.nanoTime();

    Office(String node, Stage stage, Applier applier, Custody custody, Survey survey, Signal attention) {
        this.node = node;
        this.stage = stage;
        this.applier = applier;
        this.custody = custody;
        this.survey = survey;
        this.attention = attention;
    }

    /** Any thread. */
    boolean leads() {
        Leadership held = leadership;
        return held != null && held.lasts();
    }

    void leaveIfOver() throws IOException {
        Leadership held = leadership;
        if (held != null && held.replica.hasFailed()) {
            handOver(null);
        } else if (held != null && !(held.lasts() && !applier.isSpoiled())) {
            leave(held);
        }
    }

    private void leave(Leadership held) throws IOException {
        leadership = null;
        held.end();
        LOG.info("No longer the leader");
        custody.close();
    }

    void takeIfElected(@Nullable Consensus consensus) throws IOException {
        Replica replica = applier.replica();
        if (leadership != null || consensus == null || !consensus.info().isLeader()) {
            idleNanos = System.nanoTime();
        } else if (replica != null && custody.isWhole() && consensus.info().isLeaderReady()) {
            Founding founding = applier.holding().agreed().founding();
            take(consensus, replica, founding.exists() ? founding : found(consensus, replica));
        }
    }

    /** {@link Founding#NONE} if it is not for this node to do, or not yet. */
    private Founding found(Consensus consensus, Replica replica) throws IOException {
        if (!applier.holding().bringsData()) {
            Survey.Round round = survey.now();
            Sighting bringer = round.where(standing -> standing.holding().bringsData())
                    .findAny()
                    .orElse(null);
            if (bringer != null) {
                consensus.handOver(bringer.peer().id());
                return Founding.NONE;
            }
            if (round.where(any -> true).count() < round.others().size()
                    && System.nanoTime() - idleNanos < Admission.FOUNDING_NANOS / 2) {
                return Founding.NONE;
            }
        }
        return new Founding(
                newId(), node, replica.fileBytes(), applier.holding().end());
    }

    private static long newId() {
        return ThreadLocalRandom.current().nextLong(1, Long.MAX_VALUE);
    }

    private void take(Consensus consensus, Replica replica, Founding founding) throws IOException {
        Reign reign = new Reign(newId(), node, consensus.info().getCurrentTerm(), stage.addresses());
        if (!founding.exists()
                || !consensus.submit(new Entry.Begin(founding, reign), PATIENCE).join()
                || !applier.yieldTo(reign)) {
            return;
        }
        Leadership fresh = new Leadership(reign, consensus, replica, PATIENCE, attention);
        try {
            replica.lead(fresh);
            stage.lead(reign.term());
        } catch (IOException | RuntimeException e) {
            leave(fresh);
            throw e;
        }
        leadership = fresh;
        LOG.info("Leading the group, in term {}", reign.term());
    }

    /** Answers what is under way first, so that nothing has to be sent again. With no node, to the one that is furthest. */
    void handOver(@Nullable String to) throws IOException {
        Leadership held = leadership;
        if (held == null) {
            throw new IOException(node + " is not the leader");
        }
        try (Closeable leaving = () -> leave(held)) {
            String successor = to != null
                    ? to
                    : survey.now().successor().map(other -> other.peer().id()).orElse(null);
            stage.dismissClients();
            if (!held.replica.hasFailed()) {
                held.replica.settle();
            }
            if (successor != null) {
                held.consensus.handOver(successor);
            }
        }
    }
}
