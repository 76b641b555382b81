package io.keelmq.store.internal.simulation;

import java.io.IOException;
import java.util.concurrent.CompletionException;

/** Schedules the crash and flush failure of one simulated process, and records which faults have happened. */
final class FaultPlan {
    /** Unwinds the stack of a crashed process. Its disk operations on the way out have no effect. */
    static final class Crash extends Error {
        private static final long serialVersionUID = 1;

        Crash() {
            super(null, null, false, false);
        }
    }

    private int changesUntilDeath = -1;
    private int flushesUntilFailure = -1;
    private boolean dead;
    private boolean flushFailed;
    private boolean fileFlushFailed;
    private boolean ranOutOfSpace;

    /** Makes the process crash in the next disk change after this many successful ones. */
    void dieAfter(int changes) {
        changesUntilDeath = changes;
    }

    void failFlushAfter(int flushes) {
        flushesUntilFailure = flushes;
    }

    void requireAlive() {
        if (dead) {
            throw new Crash();
        }
    }

    /** Counts a change of the disk, and returns whether the process dies in it. */
    boolean diesNow() {
        requireAlive();
        dead = changesUntilDeath-- == 0;
        return dead;
    }

    void beforeChange() {
        if (diesNow()) {
            throw new Crash();
        }
    }

    /** Counts a flush, and returns whether it fails. */
    boolean failsFlush(boolean ofFile) {
        boolean fails = flushesUntilFailure-- == 0;
        flushFailed |= fails;
        fileFlushFailed |= fails && ofFile;
        return fails;
    }

    IOException noSpace() {
        ranOutOfSpace = true;
        return new IOException("No space left on device");
    }

    boolean isDead() {
        return dead;
    }

    boolean flushFailed() {
        return flushFailed;
    }

    boolean fileFlushFailed() {
        return fileFlushFailed;
    }

    boolean ranOutOfSpace() {
        return ranOutOfSpace;
    }

    /** Fails the simulation unless a disk fault explains this failure. */
    void requireDiskFault(Throwable failure) {
        Throwable cause = failure instanceof CompletionException ? failure.getCause() : failure;
        if (!(cause instanceof IOException) || !(flushFailed || ranOutOfSpace)) {
            throw new Violation("the store failed with no fault of the disk to explain it: " + cause, cause);
        }
    }
}
