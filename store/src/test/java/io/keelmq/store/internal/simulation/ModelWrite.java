package io.keelmq.store.internal.simulation;

/** Tracks in the model whether one write to the store is certain to be in the log. */
class ModelWrite {
    static final long NEVER = Long.MAX_VALUE;
    /** The moment of a write that is known to be on disk. */
    static final long LONG_AGO = 0;

    /** The model's moment by which the write was in the log, or {@link #NEVER} while that is uncertain. */
    long writtenAt = NEVER;

    final boolean isCertain() {
        return writtenAt != NEVER;
    }

    final void losePower(long flushedAt) {
        writtenAt = writtenAt <= flushedAt ? writtenAt : NEVER;
    }
}
