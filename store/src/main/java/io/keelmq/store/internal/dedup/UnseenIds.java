package io.keelmq.store.internal.dedup;

import java.util.BitSet;

/**
 * Marks the messages of a send whose ids the filter had never seen. A copy of one of them can only have been stored since
 * the check, which spares nearly all of its look-up.
 */
public record UnseenIds(BitSet messages, long checkedMillis) {
    public static final UnseenIds NONE = new UnseenIds(new BitSet(), 0);

    /** Allows for a clock that is corrected meanwhile. */
    private static final long MARGIN_MILLIS = 1000;

    /** Returns the store time from which a copy of this message must be searched. */
    public long searchFromMillis(int message, long nowMillis, long windowMillis) {
        long windowStart = nowMillis - windowMillis;
        return messages.get(message)
                ? Math.max(windowStart, Math.min(checkedMillis, nowMillis) - MARGIN_MILLIS)
                : windowStart;
    }
}
