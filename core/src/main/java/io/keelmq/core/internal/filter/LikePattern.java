package io.keelmq.core.internal.filter;

import java.util.Arrays;
import java.util.BitSet;
import java.util.Map;
import java.util.TreeMap;

/**
 * Matches text against the pattern of a SQL {@code LIKE}, where {@code %} stands for any text and {@code _} for one
 * code point. It runs as a bit-parallel automaton (Shift-And), so it never backtracks: each code point of the text
 * takes one step for every 64 of the pattern. Immutable.
 */
final class LikePattern {
    static final int NO_ESCAPE = -1;

    private static final int ANY = -1;

    /**
     * 64 states. State n is active when the first n code points of the pattern, not counting {@code %}, have matched.
     *
     * @param masks for each of the sorted {@code codePoints}, the states that it leads to
     * @param anyMask the states that every code point leads to
     * @param loopMask the states that a {@code %} keeps active
     */
    @SuppressWarnings("ArrayRecordComponent") // never compared or handed out
    private record Block(int[] codePoints, long[] masks, long anyMask, long loopMask) {
        long maskOf(int codePoint) {
            int at = Arrays.binarySearch(codePoints, codePoint);
            return at < 0 ? anyMask : anyMask | masks[at];
        }
    }

    private final Block[] blocks;
    private final int lastState;

    /** Throws {@link IllegalArgumentException} if the escape character stands before anything but itself or a wildcard. */
    LikePattern(String pattern, int escape) {
        int[] source = pattern.codePoints().toArray();
        int[] entering = new int[source.length + 1];
        BitSet loops = new BitSet();
        int state = 0;
        for (int i = 0; i < source.length; i++) {
            if (source[i] == escape) {
                if (++i == source.length || (source[i] != '%' && source[i] != '_' && source[i] != escape)) {
                    throw new IllegalArgumentException("the escape character must stand before %, _ or itself");
                }
                entering[++state] = source[i];
            } else if (source[i] == '%') {
                loops.set(state);
            } else {
                entering[++state] = source[i] == '_' ? ANY : source[i];
            }
        }
        lastState = state;
        blocks = new Block[state / Long.SIZE + 1];
        Arrays.setAll(blocks, block -> blockOf(entering, loops, block * Long.SIZE));
    }

    private Block blockOf(int[] entering, BitSet loops, int firstState) {
        Map<Integer, Long> masks = new TreeMap<>();
        long loopMask = 0;
        for (int state = firstState; state <= Math.min(lastState, firstState + Long.SIZE - 1); state++) {
            long bit = 1L << (state - firstState);
            loopMask |= loops.get(state) ? bit : 0;
            if (state > 0) {
                masks.merge(entering[state], bit, (one, other) -> one | other);
            }
        }
        return new Block(
                masks.keySet().stream().mapToInt(Integer::intValue).toArray(),
                masks.values().stream().mapToLong(Long::longValue).toArray(),
                masks.getOrDefault(ANY, 0L),
                loopMask);
    }

    boolean matches(String text) {
        long[] active = new long[blocks.length];
        active[0] = 1;
        for (int at = 0; at < text.length(); ) {
            int codePoint = text.codePointAt(at);
            at += Character.charCount(codePoint);
            long carry = 0;
            for (int i = 0; i < blocks.length; i++) {
                long before = active[i];
                active[i] = (((before << 1) | carry) & blocks[i].maskOf(codePoint)) | (before & blocks[i].loopMask());
                carry = before >>> (Long.SIZE - 1);
            }
        }
        return (active[blocks.length - 1] & (1L << (lastState % Long.SIZE))) != 0;
    }
}
