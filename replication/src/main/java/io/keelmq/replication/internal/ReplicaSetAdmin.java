package io.keelmq.replication.internal;

import io.keelmq.core.internal.cluster.ChangeRejectedException;
import io.keelmq.core.internal.cluster.Peer;
import io.keelmq.core.internal.cluster.ReplicaSetStatus;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs operators' leadership transfers and membership changes on the leader, one at a time, in the background.
 * Thread-safe.
 */
final class ReplicaSetAdmin implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ReplicaSetAdmin.class);
    private static final int MAX_MEMBERS = 9;
    private static final int MAX_FAILED_PROBES = 10;
    private static final int SUCCESSOR_SECONDS = 30;

    interface Operation {
        void run() throws IOException, InterruptedException;
    }

    private final String node;
    private final PeerMonitor monitor;
    private final RatisServerManager servers;
    private final EntryApplier applier;
    private final ExecutorService thread =
            Executors.newSingleThreadExecutor(new DefaultThreadFactory("keel-raft-admin", true));
    private volatile ReplicaSetStatus.@Nullable Change last;

    ReplicaSetAdmin(String node, PeerMonitor monitor, RatisServerManager servers, EntryApplier applier) {
        this.applier = applier;
        this.node = node;
        this.monitor = monitor;
        this.servers = servers;
    }

    ReplicaSetStatus.@Nullable Change last() {
        return last;
    }

    boolean isBusy() {
        ReplicaSetStatus.Change change = last;
        return change != null && !change.finished();
    }

    /** Waits for a successor to catch up, then calls {@code transfer} with its id. */
    void transferLeadership(@Nullable String to, Function<String, CompletableFuture<Void>> transfer) {
        String wanted = to == null ? null : member(to).id();
        start(wanted == null ? "hand over" : "hand over to " + wanted, () -> {
            if (!node.equals(wanted)) {
                transfer.apply(awaitSuccessor(wanted)).join();
            }
        });
    }

    /** Runs before clients are disconnected, so that a transfer that cannot succeed does not disturb them. */
    private String awaitSuccessor(@Nullable String wanted) throws IOException, InterruptedException {
        long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(SUCCESSOR_SECONDS);
        if (!ratis().submit(new RaftEntry.NoOp(), Duration.ofSeconds(SUCCESSOR_SECONDS))
                .join()) {
            throw new IOException(node + " is no longer the leader");
        }
        long barrierIndex = applier.state().committed().index();
        for (; System.nanoTime() - deadline < 0; TimeUnit.MILLISECONDS.sleep(100)) {
            Optional<String> ready = monitor.probeAll()
                    .where(status ->
                            status.couldBeLeader() && status.committed().index() >= barrierIndex)
                    .map(other -> other.peer().id())
                    .filter(id -> wanted == null || wanted.equals(id))
                    .findFirst();
            if (ready.isPresent()) {
                return ready.get();
            }
        }
        throw new IOException((wanted == null ? "no follower has" : "the node has not")
                + " responded and caught up within " + SUCCESSOR_SECONDS + " s");
    }

    void add(Peer peer) {
        List<Peer> members = monitor.members();
        members.stream()
                .filter(member ->
                        member.id().equals(peer.id()) || member.address().equals(peer.address()))
                .findAny()
                .ifPresent(member -> {
                    throw new ChangeRejectedException(
                            member.id() + " at " + member.hostAndPort() + " is a member already");
                });
        if (members.size() == MAX_MEMBERS) {
            throw new ChangeRejectedException("a replica set has at most " + MAX_MEMBERS + " nodes");
        }
        start("add " + peer.id(), () -> {
            awaitCopy(peer);
            ratis().setMembers(Stream.concat(members.stream(), Stream.of(peer)).toList());
        });
    }

    /** Waits until the new node has copied the data. Otherwise it would count towards a majority too early. */
    private void awaitCopy(Peer peer) throws IOException, InterruptedException {
        int failedProbes = 0;
        for (ProbeResult result = monitor.probe(peer);
                result.kind() != ProbeResult.Kind.NOT_ADDED && result.kind() != ProbeResult.Kind.PARTICIPATING;
                result = monitor.probe(peer)) {
            failedProbes = result.kind() == ProbeResult.Kind.UNREACHABLE ? failedProbes + 1 : 0;
            if (failedProbes == MAX_FAILED_PROBES) {
                throw new IOException(peer.id() + " does not respond at " + peer.hostAndPort() + " (" + result.error()
                        + "). Start it first, with an empty store");
            }
            TimeUnit.MILLISECONDS.sleep(500);
        }
    }

    void remove(String id) {
        Peer leaving = member(id);
        if (id.equals(node)) {
            throw new ChangeRejectedException(id + " is the leader; hand over first");
        }
        List<Peer> rest = monitor.members().stream()
                .filter(member -> !member.equals(leaving))
                .toList();
        if (2
                        * (1
                                + monitor.lastRound()
                                        .where(any -> true)
                                        .filter(other -> !other.peer().equals(leaving))
                                        .count())
                <= rest.size()) {
            throw new ChangeRejectedException("without " + id + ", too few nodes would be reachable for a majority");
        }
        start("remove " + id, () -> ratis().setMembers(rest));
    }

    private Peer member(String id) {
        return monitor.members().stream()
                .filter(member -> member.id().equals(id))
                .findAny()
                .orElseThrow(() -> new ChangeRejectedException("the replica set has no node " + id));
    }

    private RatisServer ratis() throws IOException {
        RatisServer ratis = servers.current();
        if (ratis == null) {
            throw new IOException(node + " is no longer the leader");
        }
        return ratis;
    }

    private synchronized void start(String description, Operation operation) {
        ReplicaSetStatus.Change before = last;
        if (before != null && !before.finished()) {
            throw new ChangeRejectedException("another change is in progress: " + before.description());
        }
        last = new ReplicaSetStatus.Change(description, false, null);
        thread.execute(() -> {
            String problem = null;
            try {
                operation.run();
            } catch (IOException | InterruptedException | RuntimeException e) {
                problem = String.valueOf((e instanceof CompletionException ? Throwables.deepest(e) : e).getMessage());
                LOG.warn("Could not {}: {}", description, problem);
            }
            last = new ReplicaSetStatus.Change(description, true, problem);
        });
    }

    @Override
    public void close() {
        thread.shutdownNow();
    }
}
