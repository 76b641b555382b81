package io.keelmq.indexfile.internal;

/**
 * Holds the state of one IndexFile, as a checkpoint saves it.
 *
 * @param seed changes with each rebuild of the file, so that old blocks fail the checksum
 * @param closed whether the file takes no more entries, in which case its slots are on disk
 * @param nextEntry the number of entries plus one
 * @param firstKey the number of the first record's key that the file starts with; earlier keys are in the previous file
 * @param minTimeMillis differs from the first time if the clock went back
 */
public record IndexState(
        String name,
        long seed,
        boolean closed,
        int nextEntry,
        long openSum,
        long firstPosition,
        int firstKey,
        long lastPosition,
        long firstTimeMillis,
        long lastTimeMillis,
        long minTimeMillis,
        long maxTimeMillis) {

    static IndexState empty(String name, long seed) {
        return new IndexState(name, seed, false, 0, 0, 0, 0, 0, 0, 0, Long.MAX_VALUE, Long.MIN_VALUE);
    }

    boolean isEmpty() {
        return nextEntry <= 1;
    }
}
