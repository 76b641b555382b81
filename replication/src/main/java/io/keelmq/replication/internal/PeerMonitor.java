package io.keelmq.replication.internal;

import io.keelmq.core.internal.cluster.Peer;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.Closeable;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Probes the other nodes periodically, and keeps their latest status. Thread-safe. */
final class PeerMonitor implements Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(PeerMonitor.class);
    private static final long PROBE_MILLIS = 1000;
    private static final long LEADERLESS_PROBE_MILLIS = 200;

    /**
     * One probe of every other node. {@code ownEnd} is this node's log end before the probes, so that later writes do
     * not count as lag.
     */
    record Round(List<ProbeResult> others, long ownEnd) {
        Stream<ProbeResult> where(Predicate<NodeStatus> test) {
            return others.stream().filter(other -> other.hasStatus(test));
        }

        /** Picks the highest term, because a partitioned leader may not know yet that it was replaced. */
        Optional<ProbeResult> leader() {
            return where(NodeStatus::elected)
                    .max(Comparator.comparingLong(
                            other -> other.requireStatus().committed().term()));
        }

        /** The most advanced follower that could be the leader. */
        Optional<ProbeResult> successor() {
            return where(NodeStatus::couldBeLeader)
                    .max(Comparator.comparingLong(
                            other -> other.requireStatus().committed().index()));
        }
    }

    private final ReplicaSetConfig settings;
    private final EntryApplier applier;
    private final PeerClient client;
    private final ExecutorService threads =
            Executors.newCachedThreadPool(new DefaultThreadFactory("keel-raft-monitor", true));
    private final Map<String, ReplicaState> lastKnown = new ConcurrentHashMap<>();
    private final Set<Peer> unreachable = ConcurrentHashMap.newKeySet();
    private volatile Round last = new Round(List.of(), 0);

    /** Closing the monitor closes the client. */
    PeerMonitor(ReplicaSetConfig settings, EntryApplier applier, PeerClient client) {
        this.settings = settings;
        this.applier = applier;
        this.client = client;
    }

    /** Probes more often while {@code hasLeader} is false. {@code onRound} runs after each round. */
    void start(BooleanSupplier hasLeader, Runnable onRound) {
        threads.execute(() -> {
            try {
                while (!threads.isShutdown()) {
                    var unused = probeAll();
                    onRound.run();
                    TimeUnit.MILLISECONDS.sleep(hasLeader.getAsBoolean() ? PROBE_MILLIS : LEADERLESS_PROBE_MILLIS);
                }
            } catch (InterruptedException | RejectedExecutionException closed) {
                Thread.currentThread().interrupt();
            }
        });
    }

    /** The current members, including this node if it is one. */
    List<Peer> members() {
        List<Peer> committed = applier.state().committed().members();
        return committed.isEmpty() ? settings.peers() : committed;
    }

    Round lastRound() {
        return last;
    }

    /** Blocks until every node has responded or timed out. */
    Round probeAll() {
        long ownEnd = applier.state().logEnd();
        List<CompletableFuture<ProbeResult>> probes = members().stream()
                .filter(peer -> !peer.id().equals(settings.node()))
                .map(peer -> CompletableFuture.supplyAsync(() -> probe(peer), threads))
                .toList();
        Round round = new Round(probes.stream().map(CompletableFuture::join).toList(), ownEnd);
        last = round;
        return round;
    }

    /** Blocks until the node has responded or timed out. */
    ProbeResult probe(Peer peer) {
        ProbeResult probeResult = ProbeResult.of(peer, client);
        boolean isUnreachable = probeResult.kind() == ProbeResult.Kind.UNREACHABLE;
        if (isUnreachable && unreachable.add(peer) && !threads.isShutdown()) {
            LOG.warn("The node {} does not respond at {}: {}", peer.id(), peer.hostAndPort(), probeResult.error());
        } else if (!isUnreachable && unreachable.remove(peer)) {
            LOG.info("The node {} responds", peer.id());
        }
        if (probeResult.status() != null) {
            lastKnown.put(peer.id(), probeResult.requireStatus().state());
        }
        return probeResult;
    }

    Optional<ReplicaState> lastKnownOf(Peer peer) {
        return Optional.ofNullable(lastKnown.get(peer.id()));
    }

    /** The last entry that all other nodes are known to have. */
    long indexEverywhere() {
        return members().stream()
                .filter(peer -> !peer.id().equals(settings.node()))
                .mapToLong(peer -> lastKnownOf(peer)
                        .orElse(ReplicaState.NOTHING)
                        .committed()
                        .index())
                .min()
                .orElse(Long.MAX_VALUE);
    }

    /**
     * Makes the leader commit a no-op entry and returns its state, which then covers every entry this node ever
     * acknowledged. Empty unless the other nodes have a majority and a leader. Blocks.
     */
    Optional<CommittedState> fetchLeaderState() {
        ProbeResult leader = probeAll().leader().orElse(null);
        if (leader == null || !leader.requireStatus().committed().identity().exists()) {
            return Optional.empty();
        }
        try {
            client.commitNoOp(leader.peer());
            return Optional.ofNullable(probe(leader.peer()).status()).map(NodeStatus::committed);
        } catch (IOException unconfirmed) {
            return Optional.empty();
        }
    }

    @Override
    public void close() throws IOException {
        threads.shutdownNow();
        client.close();
    }
}
