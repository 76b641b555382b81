package io.keelmq.replication.internal;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Waits until this node has applied everything that the leader has committed (Raft's ReadIndex). Concurrent callers
 * share one request. Thread-safe.
 */
final class ReadBarrier {
    private static final int TIMEOUT_MILLIS = 700;

    /**
     * Ratis completes a read while it iterates over its pending reads. A new read from that thread would corrupt them.
     */
    private static final Executor OUTSIDE_RATIS =
            task -> ForkJoinPool.commonPool().execute(task);

    private final RatisServerManager servers;
    private @Nullable CompletableFuture<Void> nextRound;
    private boolean inFlight;
    private volatile boolean confirmed;

    ReadBarrier(RatisServerManager servers) {
        this.servers = servers;
    }

    /** Whether the last request succeeded. */
    boolean isConfirmed() {
        return confirmed;
    }

    synchronized CompletableFuture<Void> next() {
        CompletableFuture<Void> round = nextRound != null ? nextRound : new CompletableFuture<>();
        nextRound = round;
        if (!inFlight) {
            sendNext();
        }
        return round;
    }

    private synchronized void sendNext() {
        CompletableFuture<Void> round = nextRound;
        nextRound = null;
        inFlight = round != null;
        if (round != null) {
            RatisServer ratis = servers.current();
            CompletableFuture<Boolean> response =
                    ratis == null ? CompletableFuture.completedFuture(false) : ratis.catchUp();
            var unused = response.completeOnTimeout(false, TIMEOUT_MILLIS, TimeUnit.MILLISECONDS)
                    .thenAcceptAsync(
                            succeeded -> {
                                confirmed = succeeded;
                                round.complete(null);
                                sendNext();
                            },
                            OUTSIDE_RATIS);
        }
    }
}
