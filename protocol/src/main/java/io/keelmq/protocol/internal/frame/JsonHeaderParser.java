package io.keelmq.protocol.internal.frame;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.HexFormat;

/**
 * Parses a JSON frame header in one pass, without allocating. Strings are unescaped in place, which never makes them
 * longer. Like RocketMQ, it accepts any key order, unknown keys, raw control characters and unquoted field values.
 */
final class JsonHeaderParser {
    private static final VarHandle WORDS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final long LOW_BITS = 0x0101010101010101L;
    private static final long HIGH_BITS = 0x8080808080808080L;
    private static final long CODE = word("code");
    private static final long FLAG = word("flag");
    private static final long OPAQUE = word("opaque");
    private static final long REMARK = word("remark");
    private static final long EXT_FIELD = word("extField");
    private static final long LETTER_FIELD = word("\"\0\":\"");
    private static final long LETTER_FIELD_MASK = 0xFFFFFF00FFL;
    /** The escape sequence of U+0000 to U+000F without its last digit. Message properties contain many of them. */
    private static final long CONTROL_ESCAPE = word("\\" + "u000");

    private static final long CONTROL_ESCAPE_MASK = 0xFFFFFFFFFFL;

    private final FrameView view;
    private final int maxDepth;
    private byte[] bytes = {};
    private int end;
    private int at;
    /** Where the text of the last string or bare value starts and ends. */
    private int from;

    private int to;

    JsonHeaderParser(FrameView view, int maxDepth) {
        this.maxDepth = maxDepth;
        this.view = view;
    }

    private static long word(String ascii) {
        return (long) WORDS.get(Arrays.copyOf(ascii.getBytes(US_ASCII), Long.BYTES), 0);
    }

    /** The array must have 16 spare bytes after the header. */
    void parse(byte[] header, int length) {
        bytes = header;
        end = length;
        at = 0;
        WORDS.set(header, length, LOW_BITS * '"'); // these quotes stop every scan at the end
        boolean hasCode = false;
        for (boolean more = open('{', '}'); more; more = next('}')) {
            name();
            int nameBytes = to - from;
            long name = (long) WORDS.get(header, from);
            if (nameBytes == 4 && (int) name == CODE) {
                view.code = integer();
                hasCode = true;
            } else if (nameBytes == 4 && (int) name == FLAG) {
                view.flag = integer();
            } else if (nameBytes == 6 && (name << 16) == (OPAQUE << 16)) {
                view.opaque = integer();
            } else if (nameBytes == 9 && name == EXT_FIELD && header[from + 8] == 's' && peek() == '{') {
                fields();
            } else if (value(1) && nameBytes == 6 && (name << 16) == (REMARK << 16)) {
                view.remarkFrom = from;
                view.remarkTo = to;
            }
        }
        peek();
        if (at != end || !hasCode) {
            throw malformed(hasCode ? "its end" : "a code");
        }
    }

    private void fields() {
        for (boolean more = open('{', '}'); more; more = next('}')) {
            int start = at;
            long head = (long) WORDS.get(bytes, start);
            byte letter = (byte) (head >>> Byte.SIZE);
            if ((head & LETTER_FIELD_MASK) == LETTER_FIELD && letter >= 'a') {
                string(start + 5);
                view.addField(start + 1, start + 2, from, to);
            } else {
                name();
                int nameFrom = from;
                int nameTo = to;
                if (value(2)) {
                    view.addField(nameFrom, nameTo, from, to);
                }
            }
        }
    }

    /** Consumes the opening bracket, and returns whether a member follows. */
    private boolean open(char opening, char closing) {
        expect(opening);
        if (peek() != closing) {
            return true;
        }
        at++;
        return false;
    }

    /** Consumes a comma or the closing bracket, and returns whether another member follows. */
    private boolean next(char closing) {
        if (peek() == ',') {
            at++;
            if (peek() != closing) { // RocketMQ allows a comma after the last member
                return true;
            }
        }
        expect(closing);
        return false;
    }

    private void name() {
        expect('"');
        string(at);
        expect(':');
    }

    /** Reads any value. Returns false for null, an object or an array, which have no text. */
    private boolean value(int depth) {
        byte first = peek();
        if (first == '"') {
            string(at + 1);
            return true;
        }
        if (first == '{' || first == '[') {
            skipNested(first == '{', depth);
            return false;
        }
        int scan = at;
        while (isBare(bytes[scan])) {
            scan++;
        }
        if (scan == at) {
            throw malformed("a value");
        }
        from = at;
        to = scan;
        at = scan;
        return first != 'n';
    }

    private static boolean isBare(byte b) {
        return (b >= '0' && b <= '9') || (b >= 'a' && b <= 'z') || b == '-' || b == '+' || b == '.' || b == 'E';
    }

    private void skipNested(boolean object, int depth) {
        if (depth >= maxDepth) {
            throw new MalformedFrameException("a header is nested deeper than " + maxDepth + " (maxJsonDepth)");
        }
        char closing = object ? '}' : ']';
        for (boolean more = open(object ? '{' : '[', closing); more; more = next(closing)) {
            if (object) {
                name();
            }
            value(depth + 1);
        }
    }

    /** As in RocketMQ, the number may be quoted or have a fraction, and null or an empty string is 0. */
    private int integer() {
        boolean isNull = peek() == 'n';
        if (!value(1) && !isNull) {
            throw malformed("a number");
        }
        if (isNull || from == to) {
            return 0;
        }
        boolean negative = bytes[from] == '-';
        int first = negative ? from + 1 : from;
        int point = first;
        while (point < to && bytes[point] != '.') {
            point++;
        }
        boolean valid = point > first && point - first <= 10;
        for (int i = point + 1; valid && i < to; i++) {
            valid = bytes[i] >= '0' && bytes[i] <= '9';
        }
        long number = 0;
        for (int i = first; valid && i < point; i++) {
            int digit = bytes[i] - '0';
            valid = digit >= 0 && digit <= 9;
            number = number * 10 + digit;
        }
        number = negative ? -number : number;
        if (!valid || number != (int) number) {
            throw malformed("a 32-bit number");
        }
        return (int) number;
    }

    /** Reads the string whose text starts at {@code start}. */
    private void string(int start) {
        byte[] text = bytes;
        int stop = start;
        long hits;
        while ((hits = quotesAndBackslashes((long) WORDS.get(text, stop))) == 0) {
            stop += Long.BYTES;
        }
        stop += Long.numberOfTrailingZeros(hits) >>> 3;
        from = start;
        to = stop;
        if (text[stop] == '\\') {
            stop = unescape(stop);
        }
        at = stop + 1;
        if (stop >= end) {
            throw malformed("the end of a string");
        }
    }

    /** Returns a mask whose lowest set bit is in the first byte that is a quote or a backslash. */
    private static long quotesAndBackslashes(long word) {
        long quotes = word ^ (LOW_BITS * '"');
        long backslashes = word ^ (LOW_BITS * '\\');
        return (((quotes - LOW_BITS) & ~quotes) | ((backslashes - LOW_BITS) & ~backslashes)) & HIGH_BITS;
    }

    /** Unescapes from a string's first backslash on. Sets {@link #to} and returns the index of the closing quote. */
    private int unescape(int backslash) {
        byte[] text = bytes;
        int read = backslash;
        int write = backslash;
        while (read < end) {
            long word = (long) WORDS.get(text, read);
            long hits = quotesAndBackslashes(word);
            int plain = Long.numberOfTrailingZeros(hits) >>> 3;
            if (hits == 0 || read - write >= Long.BYTES) {
                WORDS.set(text, write, word); // overwrites only what has been read
            } else {
                for (int i = 0; i < plain; i++) {
                    text[write + i] = (byte) (word >>> (i * Byte.SIZE));
                }
            }
            read += plain;
            write += plain;
            if (hits == 0) {
                continue;
            }
            if (text[read] == '"') {
                break;
            }
            int digit = text[read + 5] - '0';
            if (((long) WORDS.get(text, read) & CONTROL_ESCAPE_MASK) == CONTROL_ESCAPE && digit >= 0 && digit <= 9) {
                text[write++] = (byte) digit;
                read += 6;
            } else {
                at = read;
                write = putUtf8(write, escapedCodePoint());
                read = at;
            }
        }
        to = write;
        return read;
    }

    private int escapedCodePoint() {
        byte kind = bytes[at + 1];
        at += 2;
        if (kind != 'u') {
            int known = "\"\\/bfnrt".indexOf(kind);
            if (known < 0) {
                throw malformed("an escape");
            }
            return "\"\\/\b\f\n\r\t".charAt(known);
        }
        char unit = hexUnit(at);
        at += 4;
        if (Character.isHighSurrogate(unit)
                && bytes[at] == '\\'
                && bytes[at + 1] == 'u'
                && Character.isLowSurrogate(hexUnit(at + 2))) {
            at += 6;
            return Character.toCodePoint(unit, hexUnit(at - 4));
        }
        return Character.isSurrogate(unit) ? '?' : unit; // Java also encodes an unpaired surrogate as '?'
    }

    private char hexUnit(int first) {
        int unit = 0;
        for (int i = first; i < first + 4; i++) {
            if (!HexFormat.isHexDigit(bytes[i])) {
                throw malformed("four hexadecimal digits");
            }
            unit = (unit << 4) | HexFormat.fromHexDigit(bytes[i]);
        }
        return (char) unit;
    }

    private int putUtf8(int write, int codePoint) {
        if (codePoint < 0x80) {
            bytes[write] = (byte) codePoint;
            return write + 1;
        }
        int following = codePoint < 0x800 ? 1 : codePoint < 0x10000 ? 2 : 3;
        bytes[write] = (byte) ((0xFF80 >> following) | (codePoint >> (6 * following)));
        for (int i = 1; i <= following; i++) {
            bytes[write + i] = (byte) (0x80 | ((codePoint >> (6 * (following - i))) & 0x3F));
        }
        return write + following + 1;
    }

    private byte peek() {
        byte b = bytes[at];
        while (b <= ' ' && (b == ' ' || b == '\n' || b == '\r' || b == '\t')) {
            b = bytes[++at];
        }
        return b;
    }

    private void expect(char wanted) {
        if (peek() != wanted) {
            throw malformed("'" + wanted + "'");
        }
        at++;
    }

    private MalformedFrameException malformed(String expected) {
        return new MalformedFrameException("a JSON header lacks " + expected + " at byte " + Math.min(at, end));
    }
}
