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

/** Makes the node serve when Ratis has elected it, and stop when that is over. One thread, but for {@link #leads}. */
final class LeaderLifecycle {
    private static final Logger LOG = LoggerFactory.getLogger(LeaderLifecycle.class);
    private static final Duration PATIENCE = Duration.ofSeconds(10);

    private final String node;
    private final ReplicaHost stage;
    private final EntryApplier applier;
    private final ReplicaStoreManager custody;
    private final PeerMonitor survey;
    private final WakeUpSignal attention;
    private volatile @Nullable EpochReplicator leadership;
    private long idleNanos = System.nanoTime();

    LeaderLifecycle(
            String node,
            ReplicaHost stage,
            EntryApplier applier,
            ReplicaStoreManager custody,
            PeerMonitor survey,
            WakeUpSignal attention) {
        this.node = node;
        this.stage = stage;
        this.applier = applier;
        this.custody = custody;
        this.survey = survey;
        this.attention = attention;
    }

    /** Any thread. */
    boolean leads() {
        EpochReplicator held = leadership;
        return held != null && held.lasts();
    }

    void leaveIfOver() throws IOException {
        EpochReplicator held = leadership;
        if (held != null && held.replica.hasFailed()) {
            handOver(null);
        } else if (held != null && !(held.lasts() && !applier.isSpoiled())) {
            leave(held);
        }
    }

    private void leave(EpochReplicator held) throws IOException {
        leadership = null;
        held.end();
        LOG.info("No longer the leader");
        custody.close();
    }

    void takeIfElected(@Nullable RatisServer consensus) throws IOException {
        StoreReplica replica = applier.replica();
        if (leadership != null || consensus == null || !consensus.info().isLeader()) {
            idleNanos = System.nanoTime();
        } else if (replica != null && custody.isWhole() && consensus.info().isLeaderReady()) {
            ClusterIdentity founding = applier.holding().agreed().founding();
            take(consensus, replica, founding.exists() ? founding : found(consensus, replica));
        }
    }

    /** {@link ClusterIdentity#NONE} if it is not for this node to do, or not yet. */
    private ClusterIdentity found(RatisServer consensus, StoreReplica replica) throws IOException {
        if (!applier.holding().bringsData()) {
            PeerMonitor.Round round = survey.now();
            ProbeResult bringer = round.where(standing -> standing.holding().bringsData())
                    .findAny()
                    .orElse(null);
            if (bringer != null) {
                consensus.handOver(bringer.peer().id());
                return ClusterIdentity.NONE;
            }
            if (round.where(any -> true).count() < round.others().size()
                    && System.nanoTime() - idleNanos < ReplicaSetJoiner.FOUNDING_NANOS / 2) {
                return ClusterIdentity.NONE;
            }
        }
        return new ClusterIdentity(
                newId(), node, replica.fileBytes(), applier.holding().end());
    }

    private static long newId() {
        return ThreadLocalRandom.current().nextLong(1, Long.MAX_VALUE);
    }

    private void take(RatisServer consensus, StoreReplica replica, ClusterIdentity founding) throws IOException {
        LeaderEpoch reign = new LeaderEpoch(newId(), node, consensus.info().getCurrentTerm(), stage.clientAddresses());
        if (!founding.exists()
                || !consensus
                        .submit(new RaftEntry.BeginEpoch(founding, reign), PATIENCE)
                        .join()
                || !applier.yieldTo(reign)) {
            return;
        }
        EpochReplicator fresh = new EpochReplicator(reign, consensus, replica, PATIENCE, attention);
        try {
            replica.becomeLeader(fresh);
            stage.becomeLeader(reign.term());
        } catch (IOException | RuntimeException e) {
            leave(fresh);
            throw e;
        }
        leadership = fresh;
        LOG.info("Leading the group, in term {}", reign.term());
    }

    /** Answers what is under way first, so that nothing has to be sent again. With no node, to the one that is furthest. */
    void handOver(@Nullable String to) throws IOException {
        EpochReplicator held = leadership;
        if (held == null) {
            throw new IOException(node + " is not the leader");
        }
        try (Closeable leaving = () -> leave(held)) {
            String successor = to != null
                    ? to
                    : survey.now().successor().map(other -> other.peer().id()).orElse(null);
            stage.disconnectClients();
            if (!held.replica.hasFailed()) {
                held.replica.awaitCommitted();
            }
            if (successor != null) {
                held.consensus.handOver(successor);
            }
        }
    }
}
