package io.keelmq.replication.internal;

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

/** What operators ask of the leader, one thing at a time. A refusal is a {@link ChangeRejectedException}. Any thread. */
final class ReplicaSetAdmin implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ReplicaSetAdmin.class);
    private static final int MAX_MEMBERS = 9;
    private static final int ABSENT_LOOKS = 10;
    private static final int SUCCESSOR_SECONDS = 30;

    interface Work {
        void run() throws IOException, InterruptedException;
    }

    private final String node;
    private final PeerMonitor survey;
    private final RatisServerManager servers;
    private final EntryApplier applier;
    private final ExecutorService thread =
            Executors.newSingleThreadExecutor(new DefaultThreadFactory("keel-group-change", true));
    private volatile ReplicaSetStatus.@Nullable Change last;

    ReplicaSetAdmin(String node, PeerMonitor survey, RatisServerManager servers, EntryApplier applier) {
        this.applier = applier;
        this.node = node;
        this.survey = survey;
        this.servers = servers;
    }

    ReplicaSetStatus.@Nullable Change last() {
        return last;
    }

    boolean isBusy() {
        ReplicaSetStatus.Change change = last;
        return change != null && !change.finished();
    }

    /** {@code handOver} does it, and blocks. */
    void handOver(@Nullable String to, Function<String, CompletableFuture<Void>> handOver) {
        String wanted = to == null ? null : member(to).id();
        start(wanted == null ? "hand over" : "hand over to " + wanted, () -> {
            if (!node.equals(wanted)) {
                handOver.apply(awaitSuccessor(wanted)).join();
            }
        });
    }

    /** Clients are not disturbed for a node that could not take over. */
    private String awaitSuccessor(@Nullable String wanted) throws IOException, InterruptedException {
        long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(SUCCESSOR_SECONDS);
        if (!consensus()
                .submit(new RaftEntry.NoOp(), Duration.ofSeconds(SUCCESSOR_SECONDS))
                .join()) {
            throw new IOException(node + " is no longer the leader");
        }
        long mark = applier.holding().agreed().index();
        for (; System.nanoTime() - deadline < 0; TimeUnit.MILLISECONDS.sleep(100)) {
            Optional<String> ready = survey.now()
                    .where(standing -> standing.couldLead() && standing.agreed().index() >= mark)
                    .map(other -> other.peer().id())
                    .filter(id -> wanted == null || wanted.equals(id))
                    .findFirst();
            if (ready.isPresent()) {
                return ready.get();
            }
        }
        throw new IOException((wanted == null ? "no follower has" : "it has not") + " answered and caught up within "
                + SUCCESSOR_SECONDS + " s");
    }

    void add(Peer peer) {
        List<Peer> members = survey.members();
        members.stream()
                .filter(member ->
                        member.id().equals(peer.id()) || member.address().equals(peer.address()))
                .findAny()
                .ifPresent(member -> {
                    throw new ChangeRejectedException(
                            member.id() + " at " + member.hostAndPort() + " is a member already");
                });
        if (members.size() == MAX_MEMBERS) {
            throw new ChangeRejectedException("a group has " + MAX_MEMBERS + " nodes at most");
        }
        start("add " + peer.id(), () -> {
            awaitCopy(peer);
            consensus()
                    .setMembers(Stream.concat(members.stream(), Stream.of(peer)).toList());
        });
    }

    /** It would count towards a majority before it could serve. */
    private void awaitCopy(Peer peer) throws IOException, InterruptedException {
        int absent = 0;
        for (ProbeResult seen = survey.look(peer);
                seen.kind() != ProbeResult.Kind.OUTSIDE && seen.kind() != ProbeResult.Kind.TAKES_PART;
                seen = survey.look(peer)) {
            absent = seen.kind() == ProbeResult.Kind.ABSENT ? absent + 1 : 0;
            if (absent == ABSENT_LOOKS) {
                throw new IOException(peer.id() + " does not answer at " + peer.hostAndPort() + " (" + seen.cause()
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
        List<Peer> rest = survey.members().stream()
                .filter(member -> !member.equals(leaving))
                .toList();
        if (2
                        * (1
                                + survey.last()
                                        .where(any -> true)
                                        .filter(other -> !other.peer().equals(leaving))
                                        .count())
                <= rest.size()) {
            throw new ChangeRejectedException("without " + id + ", too few of the nodes would answer for a majority");
        }
        start("remove " + id, () -> consensus().setMembers(rest));
    }

    private Peer member(String id) {
        return survey.members().stream()
                .filter(member -> member.id().equals(id))
                .findAny()
                .orElseThrow(() -> new ChangeRejectedException("the group has no node " + id));
    }

    private RatisServer consensus() throws IOException {
        RatisServer consensus = servers.current();
        if (consensus == null) {
            throw new IOException(node + " is no longer the leader");
        }
        return consensus;
    }

    private synchronized void start(String what, Work work) {
        ReplicaSetStatus.Change before = last;
        if (before != null && !before.finished()) {
            throw new ChangeRejectedException("the leader has yet to " + before.description());
        }
        last = new ReplicaSetStatus.Change(what, false, null);
        thread.execute(() -> {
            String problem = null;
            try {
                work.run();
            } catch (IOException | InterruptedException | RuntimeException e) {
                problem = String.valueOf((e instanceof CompletionException ? Throwables.deepest(e) : e).getMessage());
                LOG.warn("Could not {}: {}", what, problem);
            }
            last = new ReplicaSetStatus.Change(what, true, problem);
        });
    }

    @Override
    public void close() {
        thread.shutdownNow();
    }
}
