package io.keelmq.indexfile.internal;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;

/**
 * Searches the IndexFiles for one key in steps, newest entry first, so that a key with millions of entries need not hold a
 * thread. Not thread-safe.
 */
public final class KeyCursor {
    /** A disk that loses every repair must end in an error. */
    private static final int MAX_RESTARTS = 64;

    private final KeyIndex index;
    private final int keyHash;
    private final long fromMillis;
    private final long toMillis;
    private Deque<IndexFile> remaining;
    private int entry = IndexFile.NEWEST;
    private int restarts;

    public KeyCursor(KeyIndex index, int keyHash, long fromMillis, long toMillis) {
        this.index = index;
        this.keyHash = keyHash;
        this.fromMillis = fromMillis;
        this.toMillis = toMillis;
        this.remaining = new ArrayDeque<>(index.files());
    }

    /**
     * Examines up to {@code maxEntries} entries of each file, and returns whether the search must continue. A position may be
     * offered again. After an exception the step can be repeated.
     */
    public boolean step(int maxEntries, IndexFile.Candidates candidates) throws IOException {
        while (!remaining.isEmpty()) {
            if (!index.has(remaining.getLast())) {
                restart();
                continue;
            }
            entry = remaining.getLast().find(keyHash, fromMillis, toMillis, entry, maxEntries, candidates);
            if (entry != IndexFile.EXHAUSTED) {
                return entry != IndexFile.SATISFIED;
            }
            remaining.removeLast();
            entry = IndexFile.NEWEST;
        }
        return false;
    }

    /** A file has expired, or was rebuilt and may number its entries differently now. */
    private void restart() throws IOException {
        if (++restarts > MAX_RESTARTS) {
            throw new IOException("the index files were replaced " + MAX_RESTARTS + " times during one search");
        }
        remaining = new ArrayDeque<>(index.files());
        entry = IndexFile.NEWEST;
    }
}
