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

/**
 * Replicates the leader's CommitLog appends through Raft during one leader epoch. The first failed entry ends the
 * epoch, because the store has already written later records. Thread-safe.
 */
final class EpochReplicator implements LogReplicator {
    final LeaderEpoch epoch;
    final RatisServer ratis;
    final StoreReplica replica;
    private final Duration commitTimeout;
    private final WakeUpSignal wakeUp;
    private final Queue<CompletableFuture<Void>> inFlight = new ConcurrentLinkedQueue<>();
    private volatile boolean ended;

    /** {@code commitTimeout} ends the epoch if followers respond to heartbeats but cannot write. */
    EpochReplicator(
            LeaderEpoch epoch, RatisServer ratis, StoreReplica replica, Duration commitTimeout, WakeUpSignal wakeUp) {
        this.commitTimeout = commitTimeout;
        this.epoch = epoch;
        this.ratis = ratis;
        this.replica = replica;
        this.wakeUp = wakeUp;
    }

    @Override
    public CompletableFuture<Void> replicate(long position, ByteBuffer records) {
        CompletableFuture<Void> committed = new CompletableFuture<>();
        inFlight.add(committed);
        CompletableFuture<Boolean> accepted = ended
                ? CompletableFuture.completedFuture(false)
                : ratis.submit(new RaftEntry.Records(epoch.id(), position, records), commitTimeout);
        var unused = accepted.thenAccept(succeeded -> {
            if (succeeded) {
                committed.complete(null);
            } else {
                end();
            }
            inFlight.removeIf(CompletableFuture::isDone);
        });
        return committed;
    }

    boolean isCurrent() {
        return !ended && ratis.isLeaderIn(epoch.term());
    }

    void end() {
        String cause = epoch.node() + " has lost the majority of its replica set, or transferred leadership";
        replica.stepDown(cause);
        ended = true;
        inFlight.forEach(committed -> committed.completeExceptionally(new IOException(cause)));
        wakeUp.raise();
    }
}
