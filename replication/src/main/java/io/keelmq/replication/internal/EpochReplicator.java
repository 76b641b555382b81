package io.keelmq.replication.internal;

import io.keelmq.store.internal.replica.LogReplicator;
import io.keelmq.store.internal.replica.StoreReplica;
import io.keelmq.store.internal.support.WakeUpSignal;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentLinkedQueue;

/**
 * Replicates the leader's CommitLog appends through Raft during one leader epoch. The first failed entry ends the
 * epoch, because the store has already written later records. Thread-safe.
 */
final class EpochReplicator implements LogReplicator {
    final LeaderEpoch epoch;
    final ConsensusLog raft;
    final StoreReplica replica;
    private final Duration commitTimeout;
    private final WakeUpSignal wakeUp;
    private final Queue<CompletableFuture<Void>> inFlight = new ConcurrentLinkedQueue<>();
    private volatile boolean ended;

    /** {@code commitTimeout} ends the epoch if followers respond to heartbeats but cannot write. */
    EpochReplicator(
            LeaderEpoch epoch, ConsensusLog raft, StoreReplica replica, Duration commitTimeout, WakeUpSignal wakeUp) {
        this.commitTimeout = commitTimeout;
        this.epoch = epoch;
        this.raft = raft;
        this.replica = replica;
        this.wakeUp = wakeUp;
    }

    @Override
    public CompletableFuture<Void> replicate(long position, ByteBuffer records) {
        if (ended) {
            return CompletableFuture.failedFuture(endOfEpoch());
        }
        CompletableFuture<Void> committed = raft.submit(
                        new RaftEntry.Records(epoch.id(), position, records), commitTimeout)
                .thenAccept(accepted -> {
                    if (!accepted) {
                        end();
                        throw new CompletionException(endOfEpoch());
                    }
                });
        inFlight.removeIf(CompletableFuture::isDone);
        inFlight.add(committed);
        if (ended) { // end() may have missed it
            committed.completeExceptionally(endOfEpoch());
        }
        return committed;
    }

    boolean isCurrent() {
        return !ended && raft.isLeaderIn(epoch.term());
    }

    void end() {
        IOException cause = endOfEpoch();
        replica.stepDown(String.valueOf(cause.getMessage()));
        ended = true;
        inFlight.forEach(committed -> committed.completeExceptionally(cause));
        wakeUp.raise();
    }

    private IOException endOfEpoch() {
        return new IOException(epoch.node() + " has lost the majority of its replica set, or transferred leadership");
    }
}
