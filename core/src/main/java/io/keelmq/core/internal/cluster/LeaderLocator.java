package io.keelmq.core.internal.cluster;

import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * Tells a front end whether this node leads its replica set, and where clients find the leader. It changes nothing, and so
 * needs no permission. Thread-safe; no method blocks.
 */
public interface LeaderLocator {
    /** Whether this node is the leader and serves clients. */
    boolean isLeader();

    /**
     * Completes when this node has applied every entry that was committed before the call, or when the leader has not
     * confirmed that in time. It never completes exceptionally.
     */
    CompletableFuture<Void> catchUp();

    /** The leader's client address for each listener, as of the last {@link #catchUp}. Empty if no leader is known. */
    List<String> leaderAddresses();

    /** Explains to a client why this node does not serve it. */
    String unavailableReason();
}
