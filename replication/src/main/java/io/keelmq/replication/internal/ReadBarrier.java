package io.keelmq.replication.internal;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Asks the leader whether this node is up to date, once for all who wait. Any thread. */
final class ReadBarrier {
    private static final int PATIENCE_MILLIS = 700;

    /** Ratis answers in the middle of going through its open questions, and a new one from that thread would break that. */
    private static final Executor OUTSIDE_RATIS =
            task -> ForkJoinPool.commonPool().execute(task);

    private final RatisServerManager servers;
    private @Nullable CompletableFuture<Void> waiting;
    private boolean asking;
    private volatile boolean confirmed;

    ReadBarrier(RatisServerManager servers) {
        this.servers = servers;
    }

    /** What the last one has found. */
    boolean isConfirmed() {
        return confirmed;
    }

    synchronized CompletableFuture<Void> next() {
        CompletableFuture<Void> round = waiting != null ? waiting : new CompletableFuture<>();
        waiting = round;
        if (!asking) {
            ask();
        }
        return round;
    }

    private synchronized void ask() {
        CompletableFuture<Void> round = waiting;
        waiting = null;
        asking = round != null;
        if (round != null) {
            RatisServer consensus = servers.current();
            CompletableFuture<Boolean> answer =
                    consensus == null ? CompletableFuture.completedFuture(false) : consensus.catchUp();
            var unused = answer.completeOnTimeout(false, PATIENCE_MILLIS, TimeUnit.MILLISECONDS)
                    .thenAcceptAsync(
                            yes -> {
                                confirmed = yes;
                                round.complete(null);
                                ask();
                            },
                            OUTSIDE_RATIS);
        }
    }
}
