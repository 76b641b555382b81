package io.keelmq.replication.internal;

import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.apache.ratis.server.protocol.TermIndex;

/** Notices when Ratis cannot bring this node along. It renews dead connections, and says when only a snapshot helps. One thread. */
final class StallDetector {
    private static final long STALL_NANOS = TimeUnit.SECONDS.toNanos(2);

    /** Ratis's leader never lowers what it believes a follower to have, and can then offer it the wrong entries for ever. */
    private static final long STUCK_NANOS = TimeUnit.SECONDS.toNanos(8);

    private final String node;
    private final EntryApplier applier;
    private final Set<String> silent = new HashSet<>();
    private long movedNanos = System.nanoTime();
    private long leaderlessNanos = System.nanoTime();
    private long reconnectedNanos = System.nanoTime();
    private long seenCommit;

    StallDetector(String node, EntryApplier applier) {
        this.node = node;
        this.applier = applier;
    }

    /** When Ratis has been started. */
    void startOver() {
        movedNanos = System.nanoTime();
    }

    /** If so, the round has a leader. */
    boolean needsSnapshot(RatisServer consensus, PeerMonitor.Round round) {
        reconnectThoseThatAreBack(consensus, round);
        long commit = consensus.log().getLastCommittedIndex();
        long now = System.nanoTime();
        NodeStatus leader = round.leader().map(ProbeResult::required).orElse(null);
        if (commit != seenCommit
                || applier.isOutdated()
                || consensus.info().isLeader()
                || (leader != null && leader.agreed().index() <= commit)) {
            seenCommit = commit;
            movedNanos = now;
        }
        boolean stalled = now - movedNanos >= STALL_NANOS;
        if (leader != null) {
            return stalled && isBeyondLog(consensus, leader, Math.min(now - movedNanos, now - leaderlessNanos));
        }
        leaderlessNanos = now;
        if (stalled && now - reconnectedNanos > STALL_NANOS && consensus.leader() == null) {
            reconnectedNanos = now;
            round.where(any -> true)
                    .forEach(other -> consensus.reconnect(other.peer().id()));
        }
        return false;
    }

    /** So that this node can ask for their votes at once. A leader sees to its connections by itself. */
    private void reconnectThoseThatAreBack(RatisServer consensus, PeerMonitor.Round round) {
        for (ProbeResult other : round.others()) {
            String id = other.peer().id();
            if (other.standing() == null) {
                silent.add(id);
            } else if (silent.remove(id) && consensus.info().isFollower()) {
                consensus.reconnect(id);
            }
        }
    }

    private boolean isBeyondLog(RatisServer consensus, NodeStatus leader, long stalledNanos) {
        CommittedState theirs = leader.agreed();
        boolean purged = leader.firstIndex() > Math.max(0, seenCommit); // what lies behind the commit may not match
        boolean removed = !theirs.hasMember(node) && applier.holding().agreed().hasMember(node);
        boolean stuck = stalledNanos > STUCK_NANOS && theirs.hasMember(node);
        return (purged || removed || stuck)
                && theirs.founding().exists()
                && !consensus.log().contains(TermIndex.valueOf(theirs.term(), theirs.index()));
    }
}
