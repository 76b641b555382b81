package io.keelmq.message.internal;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** Finds a byte in an array, eight at a time. */
public final class ByteSearch {
    private static final VarHandle WORDS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final long LOW_BITS = 0x0101010101010101L;
    private static final long HIGH_BITS = 0x8080808080808080L;

    private ByteSearch() {}

    /** The first index of {@code wanted} in [from, to), or {@code to}. */
    public static int indexOf(byte[] source, int from, int to, byte wanted) {
        long pattern = LOW_BITS * (wanted & 0xFF);
        int at = from;
        for (; at < to && at + Long.BYTES <= source.length; at += Long.BYTES) {
            long differences = (long) WORDS.get(source, at) ^ pattern;
            long hits = (differences - LOW_BITS) & ~differences & HIGH_BITS;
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
