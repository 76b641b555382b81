package io.keelmq.client.internal.consume;

import java.util.concurrent.TimeUnit;

/** Wakes a consumer's coordinator thread, and tells it whether a rebalance or a commit is requested. Thread-safe. */
final class CoordinatorSignal {
    private static final long MIN_INTERVAL_NANOS = TimeUnit.SECONDS.toNanos(1);

    private boolean woken;
    private boolean rebalanceRequested;
    private boolean commitRequested;
    private long lastRequestNanos = System.nanoTime() - MIN_INTERVAL_NANOS;

    synchronized void wake() {
        woken = true;
        notifyAll();
    }

    synchronized void requestRebalance() {
        rebalanceRequested = true;
        wake();
    }

    synchronized void requestCommit() {
        commitRequested = true;
        wake();
    }

    /** Returns whether a commit was requested since the previous call. */
    synchronized boolean takeCommitRequest() {
        boolean requested = commitRequested;
        commitRequested = false;
        return requested;
    }

    /** Requests a rebalance at most once a second, for failures that many queues report repeatedly. */
    synchronized void requestRebalanceThrottled() {
        if (System.nanoTime() - lastRequestNanos >= MIN_INTERVAL_NANOS) {
            lastRequestNanos = System.nanoTime();
            requestRebalance();
        }
    }

    /** Waits for a wake-up or the timeout, and returns whether a rebalance was requested. */
    synchronized boolean await(long nanos) {
        long endNanos = System.nanoTime() + nanos;
        try {
            for (long left = nanos; !woken && left > 0; left = endNanos - System.nanoTime()) {
                TimeUnit.NANOSECONDS.timedWait(this, left);
            }
        } catch (InterruptedException e) {
            // The SDK owns this thread, and only closing the consumer ends it.
        }
        boolean wasRequested = rebalanceRequested;
        woken = false;
        rebalanceRequested = false;
        return wasRequested;
    }
}
