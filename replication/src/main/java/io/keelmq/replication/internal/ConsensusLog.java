package io.keelmq.replication.internal;

import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Gives a leader what it needs of Raft. Ratis implements it, and the simulation has a model of it. Thread-safe. */
interface ConsensusLog {
    long term();

    /** Whether this node was elected. It may have been replaced without knowing it. */
    boolean isLeader();

    /** Whether this node was elected, and has applied all entries of earlier terms. */
    boolean isLeaderReady();

    /** Completes with true if the entry was committed in time and took effect. One thread's entries keep their order. */
    CompletableFuture<Boolean> submit(RaftEntry entry, Duration timeout);

    /** Transfers leadership to the node or, for null, steps down. Blocks. */
    void transferLeadership(@Nullable String node) throws IOException;

    default boolean isLeaderIn(long term) {
        return isLeader() && term() == term;
    }
}
