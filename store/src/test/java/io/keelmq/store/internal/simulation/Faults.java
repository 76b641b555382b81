package io.keelmq.store.internal.simulation;

import java.io.IOException;
import java.util.concurrent.CompletionException;

/** What is to go wrong for one process, and what has. */
final class Faults {
    /** Unwinds the stack of a process that has died. Whatever it tries on the way out has no effect. */
    static final class Death extends Error {
        private static final long serialVersionUID = 1;

        Death() {
            super(null, null, false, false);
        }
    }

    private int changesUntilDeath = -1;
    private int flushesUntilFailure = -1;
    private boolean dead;
    private boolean flushFailed;
    private boolean fileFlushFailed;
    private boolean ranOutOfSpace;

    /** The process dies in the first operation that changes the disk, after so many have gone well. */
    void dieAfter(int changes) {
        changesUntilDeath = changes;
    }

    void failFlushAfter(int flushes) {
        flushesUntilFailure = flushes;
    }

    void requireAlive() {
        if (dead) {
            throw new Death();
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
            throw new Death();
        }
    }

    /** Counts a force, and returns whether it fails. */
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

    /** The store may fail only if the disk has. */
    void excuse(Throwable failure) {
        Throwable cause = failure instanceof CompletionException ? failure.getCause() : failure;
        if (!(cause instanceof IOException) || !(flushFailed || ranOutOfSpace)) {
            throw new Violation("the store failed with no fault of the disk to explain it: " + cause, cause);
        }
    }
}
