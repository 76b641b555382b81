package io.keelmq.store.internal.dedup;

import io.keelmq.store.internal.state.Topic;
import java.util.ArrayList;
import java.util.List;

/**
 * Remembers the message ids of one topic's de-duplication window. Nothing can be removed from a Bloom filter, so the ids
 * go into a series of them, called generations, and the oldest is dropped when all of its ids have left the window.
 * Guarded by the lock of {@link RecentIds}.
 */
final class TopicIds {
    private static final int MIN_GENERATION_BYTES = 1 << 10;
    private static final int MAX_GENERATION_BYTES = 256 << 20;
    private static final int GROWTH = 4;

    /**
     * A large generation has 2 bytes for each id, and then about 1 new id in 1,000 looks known. The error rates of all
     * generations add up, so small ones get twice the room, which makes theirs negligible.
     */
    private static final int LARGE_GENERATION_BYTES = 8 << 20;

    /** An id is added when its send is accepted, which is a little before the message gets its store time. */
    private static final long GRACE_MILLIS = 60_000;

    private static final class Generation {
        final BloomFilter filter;
        final long firstMillis;
        long lastMillis;
        int ids;
        boolean passedQuickTest;

        Generation(int bytes, long firstMillis) {
            this.filter = new BloomFilter(bytes);
            this.firstMillis = firstMillis;
        }

        boolean isFull() {
            return ids >= filter.bytes() / (filter.bytes() < LARGE_GENERATION_BYTES ? 4 : 2);
        }
    }

    final Topic topic;

    /** Whether {@link RecentIdLoader} is reading this topic's ids. */
    boolean loading;

    /** The store time of the newest delayed or half message for this topic. */
    long lastPendingMillis = Long.MIN_VALUE;

    /** Oldest first. */
    private final List<Generation> generations = new ArrayList<>();

    private long loadedFromMillis = Long.MAX_VALUE;
    private long droppedUpToMillis = Long.MIN_VALUE;
    private long bytes;

    TopicIds(Topic topic) {
        this.topic = topic;
    }

    long bytes() {
        return bytes;
    }

    /**
     * Whether every id in the window is known. That is not so before the first load, nor after the window has grown or the
     * clock has jumped back.
     */
    boolean isComplete(long nowMillis) {
        long windowStart = nowMillis - topic.dedupWindowMillis();
        return loadedFromMillis <= windowStart && droppedUpToMillis < windowStart;
    }

    /** Starts a load, and returns the store time from which it must read. */
    long beginLoad(long nowMillis) {
        loading = true;
        loadedFromMillis = Long.MAX_VALUE;
        droppedUpToMillis = Long.MIN_VALUE;
        return nowMillis - topic.dedupWindowMillis() - GRACE_MILLIS;
    }

    void markLoaded(long fromMillis) {
        loadedFromMillis = fromMillis;
    }

    /** Each large generation costs a cache miss. In the short first loop the CPU waits for all of them at once. */
    boolean mayContain(long hash) {
        for (int i = 0; i < generations.size(); i++) {
            generations.get(i).passedQuickTest = generations.get(i).filter.passesQuickTest(hash);
        }
        for (int i = 0; i < generations.size(); i++) {
            if (generations.get(i).passedQuickTest && generations.get(i).filter.mayContain(hash)) {
                return true;
            }
        }
        return false;
    }

    /**
     * Adds the id to the newest generation.
     *
     * @param freeBytes the memory that a new generation may take. Without enough, the newest one is overfilled.
     */
    void add(long hash, long timeMillis, long freeBytes) {
        if (generations.isEmpty()) {
            startGeneration(MIN_GENERATION_BYTES, timeMillis);
        }
        Generation newest = generations.get(generations.size() - 1);
        if (newest.isFull() || (isOld(newest) && newest.filter.bytes() > MIN_GENERATION_BYTES)) {
            int wanted = bytesAfter(newest);
            int granted = (int) Math.min(wanted, Math.max(0, freeBytes));
            if (isOld(newest) || granted >= Math.max(MIN_GENERATION_BYTES, wanted / GROWTH)) {
                // A load adds old ids between new ones, which must not make the generation look slowly filled.
                newest = startGeneration(
                        Math.max(MIN_GENERATION_BYTES, granted), Math.max(timeMillis, newest.lastMillis));
            }
        }
        newest.ids += newest.filter.add(hash) ? 1 : 0;
        newest.lastMillis = Math.max(newest.lastMillis, timeMillis);
    }

    /** Sizes the next generation to last about one window, at the rate at which this one was filled. */
    private int bytesAfter(Generation full) {
        long spanMillis = full.lastMillis - full.firstMillis;
        int size = full.filter.bytes();
        if (spanMillis < topic.dedupWindowMillis() / GROWTH + GRACE_MILLIS) {
            return Math.min(MAX_GENERATION_BYTES, size * GROWTH);
        }
        return isOld(full) ? Math.max(MIN_GENERATION_BYTES, size / 2) : size;
    }

    /** An old generation gets a successor even without free memory, because it cannot be dropped while it takes ids. */
    private boolean isOld(Generation generation) {
        return generation.lastMillis - generation.firstMillis > 2 * (topic.dedupWindowMillis() + GRACE_MILLIS);
    }

    private Generation startGeneration(int size, long timeMillis) {
        Generation generation = new Generation(size, timeMillis);
        generations.add(generation);
        bytes += generation.filter.bytes();
        return generation;
    }

    void dropExpired(long nowMillis) {
        long windowStart = nowMillis - topic.dedupWindowMillis();
        while (!generations.isEmpty() && generations.get(0).lastMillis + GRACE_MILLIS < windowStart) {
            Generation oldest = generations.remove(0);
            bytes -= oldest.filter.bytes();
            droppedUpToMillis = Math.max(droppedUpToMillis, oldest.lastMillis);
        }
    }
}
