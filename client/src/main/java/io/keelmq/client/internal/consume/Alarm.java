package io.keelmq.client.internal.consume;

import java.util.concurrent.TimeUnit;

/** Wakes a consumer's coordinating thread, and says whether the queues must be divided anew. Any thread. */
final class Alarm {
    private static final long MIN_GAP_NANOS = TimeUnit.SECONDS.toNanos(1);

    private boolean woken;
    private boolean rung;
    private boolean commitRequested;
    private long rungAtNanos = System.nanoTime() - MIN_GAP_NANOS;

    synchronized void wake() {
        woken = true;
        notifyAll();
    }

    synchronized void ring() {
        rung = true;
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
    synchronized void ringOnce() {
        if (System.nanoTime() - rungAtNanos >= MIN_GAP_NANOS) {
            rungAtNanos = System.nanoTime();
            ring();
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
        boolean wasRung = rung;
        woken = false;
        rung = false;
        return wasRung;
    }
}
