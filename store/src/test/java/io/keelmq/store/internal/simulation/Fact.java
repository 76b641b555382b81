package io.keelmq.store.internal.simulation;

/** Something that was given to the store to keep. */
class Fact {
    static final long NEVER = Long.MAX_VALUE;
    /** The moment of what is known to be on the disk, whatever was forced since. */
    static final long LONG_AGO = 0;

    /** The model's moment by which it was in the log; {@link #NEVER} while it may or may not be. */
    long writtenAt = NEVER;

    final boolean isCertain() {
        return writtenAt != NEVER;
    }

    final void losePower(long flushedAt) {
        writtenAt = writtenAt <= flushedAt ? writtenAt : NEVER;
    }
}
