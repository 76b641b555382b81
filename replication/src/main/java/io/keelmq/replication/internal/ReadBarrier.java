package io.keelmq.replication.internal;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Waits until this node has applied everything that the leader has committed (Raft's ReadIndex). Concurrent callers
 * share one request. During an election it waits for the winner, so that clients learn of the new leader at once.
 * Thread-safe.
 */
final class ReadBarrier {
    private static final int TIMEOUT_MILLIS = 700;

    /** How long after the last sign of a leader a successor is expected. RocketMQ's clients wait 3 s for a route. */
    private static final int ELECTION_MILLIS = 1500;

    private static final int RETRY_MILLIS = 40;

    /**
     * Ratis completes a read while it iterates over its pending reads. A new read from that thread would corrupt them.
     */
    private static final Executor OUTSIDE_RATIS =
            task -> ForkJoinPool.commonPool().execute(task);

    private static final Executor LATER =
            CompletableFuture.delayedExecutor(RETRY_MILLIS, TimeUnit.MILLISECONDS, OUTSIDE_RATIS);

    private final RatisServerManager servers;
    private final BooleanSupplier hasLeader;
    private volatile long leaderSeenNanos = System.nanoTime() - TimeUnit.MILLISECONDS.toNanos(ELECTION_MILLIS);
    private @Nullable CompletableFuture<Void> nextRound;
    private boolean inFlight;
    private volatile boolean confirmed;

    ReadBarrier(RatisServerManager servers, BooleanSupplier hasLeader) {
        this.servers = servers;
        this.hasLeader = hasLeader;
    }

    /** Call it several times a second. */
    void watchLeader() {
        if (hasLeader.getAsBoolean()) {
            leaderSeenNanos = System.nanoTime();
        }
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
            boolean expectsLeader =
                    System.nanoTime() - leaderSeenNanos < TimeUnit.MILLISECONDS.toNanos(ELECTION_MILLIS);
            CompletableFuture<Boolean> response = expectsLeader ? new CompletableFuture<>() : ask();
            if (expectsLeader) {
                askUntilDone(response);
            }
            var unused = response.completeOnTimeout(
                            false, expectsLeader ? ELECTION_MILLIS : TIMEOUT_MILLIS, TimeUnit.MILLISECONDS)
                    .thenAcceptAsync(
                            succeeded -> {
                                confirmed = succeeded;
                                round.complete(null);
                                sendNext();
                            },
                            OUTSIDE_RATIS);
        }
    }

    private CompletableFuture<Boolean> ask() {
        RatisServer ratis = servers.current();
        return ratis == null ? CompletableFuture.completedFuture(false) : ratis.catchUp();
    }

    /** Does not wait for one request before the next, because a leader that hangs never responds. */
    private void askUntilDone(CompletableFuture<Boolean> response) {
        if (!response.isDone()) {
            var unused = ask().thenAcceptAsync(
                            succeeded -> {
                                if (succeeded && hasLeader.getAsBoolean()) {
                                    response.complete(true);
                                }
                            },
                            OUTSIDE_RATIS);
            LATER.execute(() -> askUntilDone(response));
        }
    }
}
