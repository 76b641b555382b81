package io.keelmq.client.internal.consume;

import java.util.concurrent.TimeUnit;

/** Wakes a consumer's coordinating thread, and says whether the queues must be divided anew. Any thread. */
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

    /** Whether a commit was requested since the last call. */
    synchronized boolean takeCommitRequest() {
        boolean requested = commitRequested;
        commitRequested = false;
        return requested;
    }

    /** For a cause that many queues report, again and again. */
    synchronized void requestRebalanceThrottled() {
        if (System.nanoTime() - lastRequestNanos >= MIN_INTERVAL_NANOS) {
            lastRequestNanos = System.nanoTime();
            requestRebalance();
        }
    }

    /** Returns whether it has been rung. */
    synchronized boolean await(long nanos) {
        long endNanos = System.nanoTime() + nanos;
        try {
            for (long left = nanos; !woken && left > 0; left = endNanos - System.nanoTime()) {
                TimeUnit.NANOSECONDS.timedWait(this, left);
            }
        } catch (InterruptedException e) {
            // The thread is ours, and only closing ends it.
        }
        boolean wasRequested = rebalanceRequested;
        woken = false;
        rebalanceRequested = false;
        return wasRequested;
    }
}
