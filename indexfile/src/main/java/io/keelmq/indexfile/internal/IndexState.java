package io.keelmq.indexfile.internal;

/**
 * What a checkpoint says of an index file.
 *
 * @param seed differs each time the file is written anew, so that old blocks do not pass among new ones
 * @param closed whether it takes no more entries; then its slots are on disk
 * @param nextEntry the number of entries plus one
 * @param firstKey which of its first record's keys the file starts with; the others are in the file before
 * @param minTimeMillis not the first time, if the clock has gone back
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
