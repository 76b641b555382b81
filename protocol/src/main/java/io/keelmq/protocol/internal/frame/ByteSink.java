package io.keelmq.protocol.internal.frame;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * Builds frame headers in a reusable, growing byte array, so that they can be copied out in one piece. Not thread-safe.
 */
public final class ByteSink {
    private static final VarHandle INTS = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);
    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);
    private static final byte[] CONTROL_ESCAPE = ascii("\\" + "u00");
    private static final byte[] HEX_DIGITS = ascii("0123456789ABCDEF");
    private static final long LOW_BITS = 0x0101010101010101L;
    private static final long HIGH_BITS = 0x8080808080808080L;
    private static final long EIGHT_DIGITS = 100_000_000;
    private static final int FIRST_BYTES = 512;
    private static final int KEPT_BYTES = 1 << 20;

    private byte[] bytes = new byte[FIRST_BYTES];
    private int length;

    public static byte[] ascii(String text) {
        return text.getBytes(US_ASCII);
    }

    public ByteSink clear() {
        length = 0;
        if (bytes.length > KEPT_BYTES) {
            bytes = new byte[FIRST_BYTES];
        }
        return this;
    }

    /** Returns the backing array, which is valid up to {@link #length} until the next change. */
    public byte[] bytes() {
        return bytes;
    }

    public int length() {
        return length;
    }

    public void truncate(int newLength) {
        length = newLength;
    }

    public byte[] toArray() {
        return Arrays.copyOf(bytes, length);
    }

    private void reserve(int count) {
        if (length + count > bytes.length) {
            bytes = Arrays.copyOf(bytes, Math.max(length + count, 2 * bytes.length));
        }
    }

    public ByteSink put(byte[] source) {
        return put(source, 0, source.length);
    }

    public ByteSink put(byte[] source, int from, int to) {
        reserve(to - from);
        System.arraycopy(source, from, bytes, length, to - from);
        length += to - from;
        return this;
    }

    public ByteSink int8(int value) {
        reserve(1);
        bytes[length++] = (byte) value;
        return this;
    }

    public ByteSink int16(int value) {
        return int8(value >>> Byte.SIZE).int8(value);
    }

    public ByteSink int32(int value) {
        reserve(Integer.BYTES);
        INTS.set(bytes, length, value);
        length += Integer.BYTES;
        return this;
    }

    void setInt32(int at, int value) {
        INTS.set(bytes, at, value);
    }

    public ByteSink decimal(long value) {
        if (value < 0 || value >= EIGHT_DIGITS * EIGHT_DIGITS) {
            return put(ascii(Long.toString(value)));
        }
        if (value >= EIGHT_DIGITS) {
            return decimal(value / EIGHT_DIGITS).characters(digitsOf(value % EIGHT_DIGITS) + LOW_BITS * '0', 0);
        }
        long digits = digitsOf(value);
        return characters(digits + LOW_BITS * '0', Long.numberOfLeadingZeros(digits | 1) >>> 3);
    }

    /**
     * Spreads eight decimal digits over the bytes of a long in three splitting steps. The multiplications divide each
     * part by 100, then by 10.
     */
    private static long digitsOf(long value) {
        long fours = ((value / 10_000) << 32) | (value % 10_000);
        long hundreds = ((fours * 10_486) >>> 20) & 0x0000007F0000007FL;
        long twos = (hundreds << 16) | (fours - 100 * hundreds);
        long tens = ((twos * 103) >>> 10) & 0x000F000F000F000FL;
        return (tens << 8) | (twos - 10 * tens);
    }

    /** Appends sixteen upper-case hexadecimal digits. */
    public ByteSink hex(long value) {
        return characters(hexOf(value >>> 32), 0).characters(hexOf(value & 0xFFFFFFFFL), 0);
    }

    private static long hexOf(long half) {
        long nibbles = (half | (half << 16)) & 0x0000FFFF0000FFFFL;
        nibbles = (nibbles | (nibbles << 8)) & 0x00FF00FF00FF00FFL;
        nibbles = (nibbles | (nibbles << 4)) & 0x0F0F0F0F0F0F0F0FL;
        long letters = ((nibbles + LOW_BITS * 6) >>> 4) & LOW_BITS;
        return nibbles + LOW_BITS * '0' + letters * ('A' - '9' - 1);
    }

    private ByteSink characters(long word, int skipped) {
        reserve(Long.BYTES);
        LONGS.set(bytes, length, word << (skipped * Byte.SIZE));
        length += Long.BYTES - skipped;
        return this;
    }

    /** Appends text escaped for a JSON string, without the quotes. */
    public ByteSink escaped(String text) {
        byte[] utf8 = text.getBytes(UTF_8);
        return escaped(utf8, 0, utf8.length);
    }

    /** Appends UTF-8 bytes escaped for a JSON string, without the quotes. */
    public ByteSink escaped(byte[] source, int from, int to) {
        int at = from;
        while (at + Long.BYTES <= to && isPlain((long) LONGS.get(source, at))) {
            at += Long.BYTES;
        }
        int copied = from;
        for (; at < to; at++) {
            byte b = source[at];
            if (b == '"' || b == '\\') {
                put(source, copied, at).int8('\\');
                copied = at;
            } else if (b >= 0 && b < ' ') {
                put(source, copied, at)
                        .put(CONTROL_ESCAPE)
                        .int8(HEX_DIGITS[b >> 4])
                        .int8(HEX_DIGITS[b & 0xF]);
                copied = at + 1;
            }
        }
        return put(source, copied, to);
    }

    private static boolean isPlain(long word) {
        long quotes = word ^ (LOW_BITS * '"');
        long backslashes = word ^ (LOW_BITS * '\\');
        return (((word - LOW_BITS * ' ') | (quotes - LOW_BITS) | (backslashes - LOW_BITS)) & HIGH_BITS) == 0;
    }
}
