package io.keelmq.message.internal;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** Finds a byte in an array, comparing eight bytes at a time. */
public final class ByteSearch {
    private static final VarHandle WORDS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final long LOW_BITS = 0x0101010101010101L;
    static final long HIGH_BITS = 0x8080808080808080L;

    private ByteSearch() {}

    /** Returns the first index of either byte from {@code from} on. One must exist, with seven more bytes after it. */
    static int next(byte[] source, int from, byte one, byte other) {
        int at = from;
        long hits;
        while ((hits = hitsIn(wordAt(source, at), one) | hitsIn(wordAt(source, at), other)) == 0) {
            at += Long.BYTES;
        }
        return at + (Long.numberOfTrailingZeros(hits) >>> 3);
    }

    static int next(byte[] source, int from, byte wanted) {
        return next(source, from, wanted, wanted);
    }

    /** Reads eight bytes as a little-endian word. */
    static long wordAt(byte[] source, int at) {
        return (long) WORDS.get(source, at);
    }

    /** Returns a word whose lowest set bit is in the first byte that equals {@code wanted}. */
    static long hitsIn(long word, byte wanted) {
        long differences = word ^ (LOW_BITS * (wanted & 0xFF));
        return (differences - LOW_BITS) & ~differences & HIGH_BITS;
    }

    /** The first index of {@code wanted} in [from, to), or {@code to}. */
    public static int indexOf(byte[] source, int from, int to, byte wanted) {
        int at = from;
        for (; at < to && at + Long.BYTES <= source.length; at += Long.BYTES) {
            long hits = hitsIn(wordAt(source, at), wanted);
            if (hits != 0) {
                return Math.min(to, at + (Long.numberOfTrailingZeros(hits) >>> 3));
            }
        }
        while (at < to && source[at] != wanted) {
            at++;
        }
        return Math.min(at, to);
    }
}
