package io.keelmq.replication.internal;

import io.keelmq.store.internal.replica.LogReplicator;
import io.keelmq.store.internal.replica.StoreReplica;
import io.keelmq.store.internal.support.WakeUpSignal;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;

/** One reign of this node. The first entry that fails ends it, as the store has written more behind that. Any thread. */
final class EpochReplicator implements LogReplicator {
    final LeaderEpoch reign;
    final RatisServer consensus;
    final StoreReplica replica;
    private final Duration patience;
    private final WakeUpSignal attention;
    private final Queue<CompletableFuture<Void>> underWay = new ConcurrentLinkedQueue<>();
    private volatile boolean ended;

    /** {@code patience} is for followers that answer Ratis's heartbeats, but cannot write. */
    EpochReplicator(
            LeaderEpoch reign, RatisServer consensus, StoreReplica replica, Duration patience, WakeUpSignal attention) {
        this.patience = patience;
        this.reign = reign;
        this.consensus = consensus;
        this.replica = replica;
        this.attention = attention;
    }

    @Override
    public CompletableFuture<Void> replicate(long position, ByteBuffer records) {
        CompletableFuture<Void> secured = new CompletableFuture<>();
        underWay.add(secured);
        CompletableFuture<Boolean> accepted = ended
                ? CompletableFuture.completedFuture(false)
                : consensus.submit(new RaftEntry.Records(reign.id(), position, records), patience);
        var unused = accepted.thenAccept(yes -> {
            if (yes) {
                secured.complete(null);
            } else {
                end();
            }
            underWay.removeIf(CompletableFuture::isDone);
        });
        return secured;
    }

    boolean lasts() {
        return !ended && consensus.isLeaderIn(reign.term());
    }

    void end() {
        String cause = reign.node() + " has lost the majority of its group, or handed over to another node";
        replica.stepDown(cause);
        ended = true;
        underWay.forEach(secured -> secured.completeExceptionally(new IOException(cause)));
        attention.raise();
    }
}
