package io.keelmq.message.internal;

import java.util.Arrays;

/**
 * Recognizes texts that differ from a sample only inside its values. One client's messages mostly do, and comparing is
 * several times faster than parsing, so a parser can reuse the positions that it found in the sample. Not thread-safe.
 */
public final class TextTemplate {
    /** Longer texts are rare, and would make the template hold much memory. */
    public static final int MAX_BYTES = 2048;

    private static final byte[] NONE = {};

    private final byte delimiter;
    private final byte otherDelimiter;

    private byte[] sample = NONE;
    /** Has all bits set in each byte that may differ from the sample's. */
    private byte[] variable = NONE;

    private int length;

    /** The delimiters are the bytes that would end a value, or change how it is read. */
    public TextTemplate(byte delimiter, byte otherDelimiter) {
        this.delimiter = delimiter;
        this.otherDelimiter = otherDelimiter;
    }

    /** Copies the sample. At first none of its bytes may differ. */
    public void reset(byte[] text, int bytes) {
        if (bytes > sample.length) {
            sample = new byte[bytes];
            variable = new byte[bytes];
        }
        System.arraycopy(text, 0, sample, 0, bytes);
        Arrays.fill(variable, 0, bytes, (byte) 0);
        length = bytes;
    }

    /** Returns the sample, which the caller must not change. */
    public byte[] sample() {
        return sample;
    }

    /** Sets whether the bytes in [from, to) may differ from the sample's. */
    public void setVariable(int from, int to, boolean mayDiffer) {
        Arrays.fill(variable, from, Math.min(to, length), (byte) (mayDiffer ? -1 : 0));
    }

    /** Returns true only if the text equals the sample outside the variable bytes, and adds no delimiter inside them. */
    public boolean matches(byte[] text, int bytes) {
        if (bytes != length || bytes < Long.BYTES) {
            return false;
        }
        int last = bytes - Long.BYTES;
        for (int at = 0; at < last; at += Long.BYTES) {
            if (!matchesWord(text, at)) {
                return false;
            }
        }
        return matchesWord(text, last);
    }

    private boolean matchesWord(byte[] text, int at) {
        long word = ByteSearch.wordAt(text, at);
        long differences = word ^ ByteSearch.wordAt(sample, at);
        if (differences == 0) {
            return true;
        }
        long mask = ByteSearch.wordAt(variable, at);
        long values = word & mask;
        return ((differences & ~mask)
                        | ByteSearch.hitsIn(values, delimiter)
                        | ByteSearch.hitsIn(values, otherDelimiter))
                == 0;
    }
}
