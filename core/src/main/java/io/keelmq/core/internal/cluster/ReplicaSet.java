package io.keelmq.core.internal.cluster;

import org.jspecify.annotations.Nullable;

/**
 * Gives the rest of the broker access to the Raft replica set that this node belongs to. Thread-safe; no method blocks.
 *
 * <p>The methods for operators only start a change, and {@link #status} shows its progress. They throw
 * {@link ChangeRejectedException} if the change is not allowed.
 */
public interface ReplicaSet extends LeaderLocator {
    ReplicaSetStatus status();

    /** Transfers leadership to the given node or, for null, to any follower that has caught up. */
    void transferLeadership(@Nullable String node);

    void addNode(Peer node);

    void removeNode(String node);

    /** Lets this node vote again although its Raft log is damaged or missing. Needs this node's own id, and no leader. */
    void acceptLoss(String node);
}
