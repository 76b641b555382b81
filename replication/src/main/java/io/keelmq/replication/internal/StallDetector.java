package io.keelmq.replication.internal;

import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.apache.ratis.server.protocol.TermIndex;

/**
 * Detects that this follower has stopped making progress. It then replaces dead connections, or reports that a snapshot
 * is needed. Supervisor thread only.
 */
final class StallDetector {
    private static final long STALL_NANOS = TimeUnit.SECONDS.toNanos(2);

    /** The wait before a snapshot is considered. It is short, because the leader may need this node for a majority. */
    private static final long PURGED_NANOS = TimeUnit.MILLISECONDS.toNanos(700);

    /** Ratis's leader never lowers a follower's match index, so it can keep sending the wrong entries forever. */
    private static final long STUCK_NANOS = TimeUnit.SECONDS.toNanos(8);

    private final String node;
    private final EntryApplier applier;
    private final Set<String> unresponsive = new HashSet<>();
    private long progressNanos = System.nanoTime();
    private long leaderlessNanos = System.nanoTime();
    private long reconnectedNanos = System.nanoTime();
    private long seenCommit;

    StallDetector(String node, EntryApplier applier) {
        this.node = node;
        this.applier = applier;
    }

    /** Call it when Ratis has been started. */
    void reset() {
        progressNanos = System.nanoTime();
    }

    /** Returns true only if the round has a leader. */
    boolean needsSnapshot(RatisServer ratis, PeerMonitor.Round round) {
        reconnectReturnedNodes(ratis, round);
        long commit = ratis.log().getLastCommittedIndex();
        long now = System.nanoTime();
        NodeStatus leader = round.leader().map(ProbeResult::requireStatus).orElse(null);
        if (commit != seenCommit
                || applier.isAtUnknownEntry()
                || ratis.isLeader()
                || (leader != null && leader.committed().index() <= commit)) {
            seenCommit = commit;
            progressNanos = now;
        }
        if (leader != null) {
            return now - progressNanos >= PURGED_NANOS
                    && isBeyondLog(ratis, leader, Math.min(now - progressNanos, now - leaderlessNanos));
        }
        leaderlessNanos = now;
        if (now - progressNanos >= STALL_NANOS && now - reconnectedNanos > STALL_NANOS && ratis.leader() == null) {
            reconnectedNanos = now;
            round.where(any -> true)
                    .forEach(other -> ratis.reconnect(other.peer().id()));
        }
        return false;
    }

    /** Reconnects so that this node can request votes without delay. A leader renews its connections by itself. */
    private void reconnectReturnedNodes(RatisServer ratis, PeerMonitor.Round round) {
        for (ProbeResult other : round.others()) {
            String id = other.peer().id();
            if (other.status() == null) {
                unresponsive.add(id);
            } else if (unresponsive.remove(id) && ratis.info().isFollower()) {
                ratis.reconnect(id);
            }
        }
    }

    private boolean isBeyondLog(RatisServer ratis, NodeStatus leader, long stalledNanos) {
        CommittedState leaderState = leader.committed();
        boolean purged = leader.firstIndex() > Math.max(0, seenCommit); // entries after the commit index may not match
        boolean removed =
                !leaderState.hasMember(node) && applier.state().committed().hasMember(node);
        boolean stuck = stalledNanos > STUCK_NANOS && leaderState.hasMember(node);
        return (purged || removed || stuck)
                && leaderState.identity().exists()
                && !ratis.log().contains(TermIndex.valueOf(leaderState.term(), leaderState.index()));
    }
}
