package io.keelmq.replication.internal;

import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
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

/** Asks the other nodes how they stand, again and again. Any thread. */
final class PeerMonitor implements Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(PeerMonitor.class);
    private static final Duration TIMEOUT = Duration.ofSeconds(1);
    private static final long CALM_MILLIS = 1000;
    private static final long EAGER_MILLIS = 200;

    /** {@code ownEnd} is this node's from before it asked, so that what was written meanwhile is not taken for lag. */
    record Round(List<ProbeResult> others, long ownEnd) {
        Stream<ProbeResult> where(Predicate<NodeStatus> test) {
            return others.stream().filter(other -> other.shows(test));
        }

        /** A leader that was cut off may not know yet. */
        Optional<ProbeResult> leader() {
            return where(NodeStatus::elected)
                    .max(Comparator.comparingLong(
                            other -> other.required().agreed().term()));
        }

        /** The follower to hand over to. */
        Optional<ProbeResult> successor() {
            return where(NodeStatus::couldLead)
                    .max(Comparator.comparingLong(
                            other -> other.required().agreed().index()));
        }
    }

    private final ReplicaSetConfig settings;
    private final EntryApplier applier;
    private final PeerClient lines;
    private final ExecutorService threads =
            Executors.newCachedThreadPool(new DefaultThreadFactory("keel-survey", true));
    private final Map<String, ReplicaState> lastKnown = new ConcurrentHashMap<>();
    private final Set<Peer> absent = ConcurrentHashMap.newKeySet();
    private volatile Round last = new Round(List.of(), 0);

    PeerMonitor(ReplicaSetConfig settings, EntryApplier applier, PeerTls tls) {
        this.settings = settings;
        this.applier = applier;
        lines = new PeerClient(tls, TIMEOUT);
    }

    /** {@code onRound} runs after each. */
    void start(BooleanSupplier calm, Runnable onRound) {
        threads.execute(() -> {
            try {
                while (!threads.isShutdown()) {
                    var unused = now();
                    onRound.run();
                    TimeUnit.MILLISECONDS.sleep(calm.getAsBoolean() ? CALM_MILLIS : EAGER_MILLIS);
                }
            } catch (InterruptedException | RejectedExecutionException closed) {
                Thread.currentThread().interrupt();
            }
        });
    }

    /** This node among them, if it is one. */
    List<Peer> members() {
        List<Peer> agreed = applier.holding().agreed().members();
        return agreed.isEmpty() ? settings.peers() : agreed;
    }

    Round last() {
        return last;
    }

    /** It blocks. */
    Round now() {
        long ownEnd = applier.holding().end();
        List<CompletableFuture<ProbeResult>> asked = members().stream()
                .filter(peer -> !peer.id().equals(settings.node()))
                .map(peer -> CompletableFuture.supplyAsync(() -> look(peer), threads))
                .toList();
        Round round = new Round(asked.stream().map(CompletableFuture::join).toList(), ownEnd);
        last = round;
        return round;
    }

    /** It blocks. */
    ProbeResult look(Peer peer) {
        ProbeResult sighting = ProbeResult.of(peer, lines);
        boolean isAbsent = sighting.kind() == ProbeResult.Kind.ABSENT;
        if (isAbsent && absent.add(peer) && !threads.isShutdown()) {
            LOG.warn("The node {} does not answer at {}: {}", peer.id(), peer.hostAndPort(), sighting.cause());
        } else if (!isAbsent && absent.remove(peer)) {
            LOG.info("The node {} answers", peer.id());
        }
        if (sighting.standing() != null) {
            lastKnown.put(peer.id(), sighting.required().holding());
        }
        return sighting;
    }

    Optional<ReplicaState> lastKnownOf(Peer peer) {
        return Optional.ofNullable(lastKnown.get(peer.id()));
    }

    /** The last entry that all others are known to have. */
    long indexEverywhere() {
        return members().stream()
                .filter(peer -> !peer.id().equals(settings.node()))
                .mapToLong(peer ->
                        lastKnownOf(peer).orElse(ReplicaState.NOTHING).agreed().index())
                .min()
                .orElse(Long.MAX_VALUE);
    }

    /**
     * What the others have agreed on, up to an entry that is later than any which this node has acknowledged. Empty unless they
     * have a majority and a leader. It blocks.
     */
    Optional<CommittedState> confirmed() {
        ProbeResult leader = now().leader().orElse(null);
        if (leader == null || !leader.required().agreed().founding().exists()) {
            return Optional.empty();
        }
        try {
            lines.mark(leader.peer());
            return Optional.ofNullable(look(leader.peer()).standing()).map(NodeStatus::agreed);
        } catch (IOException unconfirmed) {
            return Optional.empty();
        }
    }

    @Override
    public void close() throws IOException {
        threads.shutdownNow();
        lines.close();
    }
}
