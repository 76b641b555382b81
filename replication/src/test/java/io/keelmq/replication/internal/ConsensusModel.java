package io.keelmq.replication.internal;

import io.keelmq.store.internal.simulation.SeededRandom;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;

/**
 * Models what Raft promises, without its messages. Committed entries are final. A new leader inherits any prefix of its
 * predecessor's other entries. A replaced leader may go on submitting for a while, and an entry that has timed out may
 * still be committed.
 */
final class ConsensusModel {
    /** {@code content} is null for the entry with which Raft begins a term. */
    record Entry(long term, RaftEntry content, CompletableFuture<Boolean> response) {}

    /** A caller that waits for it, or for a future derived from it, lets the rest of the simulation run. */
    private final class Response<T> extends CompletableFuture<T> {
        @Override
        public <U> CompletableFuture<U> newIncompleteFuture() {
            return new Response<>();
        }

        @Override
        public T join() {
            waiting.until(this::isDone);
            return super.join();
        }
    }

    interface Waiting {
        void until(BooleanSupplier done);
    }

    /** One node's view of Raft, from the start of its process. */
    final class Member implements ConsensusLog {
        private final String node;
        private final List<CompletableFuture<Boolean>> unanswered = new ArrayList<>();
        private long leaderTerm;
        private long appliedTerm;
        private Entry heldUp;

        private Member(String node) {
            this.node = node;
        }

        @Override
        public long term() {
            return isLeader() ? leaderTerm : term;
        }

        @Override
        public boolean isLeader() {
            return leaderTerm != 0;
        }

        @Override
        public boolean isLeaderReady() {
            return isLeader() && appliedTerm == leaderTerm;
        }

        void applied(Entry entry, boolean accepted) {
            appliedTerm = entry.term();
            if (unanswered.removeIf(response -> response == entry.response())) {
                entry.response().complete(accepted);
            }
        }

        @Override
        public CompletableFuture<Boolean> submit(RaftEntry entry, Duration timeout) {
            if (!isLeaderReady()) {
                return CompletableFuture.completedFuture(false);
            }
            CompletableFuture<Boolean> response = new Response<>();
            unanswered.add(response);
            mostInFlight = Math.max(mostInFlight, unanswered.size());
            // Raft can refuse one entry and take the next, for example around a failed leadership transfer.
            // Or the thread that submits it is held up, until another thread has begun the next epoch.
            Entry submitted = new Entry(leaderTerm, RaftEntry.decode(ByteBuffer.wrap(entry.encode())), response);
            if (faulty && random.below(100) == 0) {
                heldUp = entry instanceof RaftEntry.Records ? submitted : heldUp;
                return response;
            }
            if (leaderTerm == term) {
                uncommitted.add(submitted);
                if (entry instanceof RaftEntry.BeginEpoch && heldUp != null) {
                    uncommitted.add(new Entry(term, heldUp.content(), heldUp.response()));
                    heldUp = null;
                }
            }
            return response;
        }

        @Override
        public void transferLeadership(String to) throws IOException {
            if (to != null && !(leaderTerm == term && canReach(node, to) && members.containsKey(to))) {
                throw new IOException("cannot transfer leadership to " + to);
            }
            stepDown();
            if (to != null) {
                elect(to);
            }
        }

        void timeOut() {
            List<CompletableFuture<Boolean>> late = List.copyOf(unanswered);
            unanswered.clear();
            late.forEach(response -> response.complete(false));
        }

        void stepDown() {
            leaderTerm = 0;
            timeOut();
        }
    }

    final CommittedLogModel commitLog = new CommittedLogModel();
    final Set<String> partitioned = new HashSet<>();
    boolean faulty;
    int mostInFlight;

    private final SeededRandom random;
    private final int size;
    private final Waiting waiting;
    private final Map<String, Member> members = new LinkedHashMap<>();
    private final List<Entry> committed = new ArrayList<>();
    private final Deque<Entry> uncommitted = new ArrayDeque<>();
    private long term;

    ConsensusModel(SeededRandom random, int size, Waiting waiting) {
        this.random = random;
        this.size = size;
        this.waiting = waiting;
    }

    Member join(String node) {
        Member member = new Member(node);
        members.put(node, member);
        return member;
    }

    void leave(String node) {
        Member member = members.remove(node);
        if (member != null) {
            member.stepDown();
        }
    }

    boolean canReach(String from, String to) {
        return !partitioned.contains(from) && !partitioned.contains(to);
    }

    private boolean hasMajority(String node) {
        return 2
                        * members.keySet().stream()
                                .filter(other -> canReach(node, other))
                                .count()
                > size;
    }

    /** Whether the leader of the latest term can commit. */
    boolean hasLeader() {
        return members.values().stream().anyMatch(member -> member.isLeaderIn(term) && hasMajority(member.node));
    }

    void elect(String node) {
        Member member = members.get(node);
        if (member != null && !member.isLeader() && hasMajority(node)) {
            for (int lost = random.between(0, uncommitted.size()); lost > 0; lost--) {
                uncommitted.removeLast();
            }
            member.leaderTerm = ++term;
            uncommitted.add(new Entry(term, null, new CompletableFuture<>()));
        }
    }

    void commitOne() {
        if (hasLeader() && !uncommitted.isEmpty()) {
            Entry entry = uncommitted.remove();
            committed.add(entry);
            commitLog.add(entry.content());
        }
    }

    /** Lets a leader notice that it has been replaced, or has lost its majority. */
    void checkLeadership(String node) {
        Member member = members.get(node);
        if (member != null && member.isLeader() && !(member.leaderTerm == term && hasMajority(node))) {
            member.stepDown();
        }
    }

    void timeOutAll() {
        members.values().forEach(Member::timeOut);
    }

    /** Returns the committed entry, or null if the node cannot have it yet. A later term's entry deposes a leader. */
    Entry entryFor(Member member, long index) {
        if (index >= committed.size() || partitioned.contains(member.node)) {
            return null;
        }
        Entry entry = committed.get((int) index);
        if (member.isLeader() && entry.term() > member.leaderTerm) {
            member.stepDown();
        }
        return entry;
    }

    boolean isAllApplied(long index) {
        return uncommitted.isEmpty() && index == committed.size() - 1;
    }
}
