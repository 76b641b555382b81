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
 *
 * <p>Each step takes the index at which it starts and returns the index after it. Keeping that index out of a field lets
 * it stay in a register.
 */
final class JsonHeaderParser {
    private static final VarHandle WORDS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final long LOW_BITS = 0x0101010101010101L;
    private static final long HIGH_BITS = 0x8080808080808080L;
    private static final int MAX_DIGITS = 10;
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

    private final int maxDepth;
    private ParsedHeader parsed = new ParsedHeader();
    private byte[] bytes = {};
    private int end;
    /** Where the text of the last string or bare value starts and ends. */
    private int from;

    private int to;

    /** The last integer or escaped code point that was read. */
    private int number;

    JsonHeaderParser(int maxDepth) {
        this.maxDepth = maxDepth;
    }

    private static long word(String ascii) {
        return (long) WORDS.get(Arrays.copyOf(ascii.getBytes(US_ASCII), Long.BYTES), 0);
    }

    /** The array must have 16 spare bytes after the header. The result may hold an earlier header, which can save work. */
    void parse(byte[] header, int length, ParsedHeader result) {
        JsonHeaderLayout layout = result.layout;
        parsed = result;
        bytes = header;
        end = length;
        WORDS.set(header, length, LOW_BITS * '"'); // these quotes stop every scan at the end
        if (layout.matches(header, length) && digits(layout.opaqueFrom) == layout.opaqueTo) {
            parsed.opaque = number; // everything else is as in the earlier header
            if (layout.firstEscape != JsonHeaderLayout.NONE) {
                unescape(layout.firstEscape);
            }
        } else {
            result.clear();
            layout.begin(header, length);
            members(header);
            layout.end();
        }
    }

    private void members(byte[] header) {
        boolean hasCode = false;
        int at = after(skipSpaces(0), '{');
        for (; header[at] != '}'; at = nextMember(at, '}')) {
            at = name(at);
            int nameBytes = to - from;
            long name = (long) WORDS.get(header, from);
            if (nameBytes == 4 && (int) name == CODE) {
                at = integer(at);
                parsed.code = number;
                hasCode = true;
            } else if (nameBytes == 4 && (int) name == FLAG) {
                at = integer(at);
                parsed.flag = number;
            } else if (nameBytes == 6 && (name << 16) == (OPAQUE << 16)) {
                int start = at;
                at = integer(start);
                parsed.opaque = number;
                parsed.layout.setOpaque(start, at);
            } else if (nameBytes == 9 && name == EXT_FIELD && header[from + 8] == 's' && header[at] == '{') {
                at = fields(at);
            } else if (nameBytes == 6 && (name << 16) == (REMARK << 16) && hasText(header[at])) {
                at = value(at, 1);
                parsed.remarkFrom = from;
                parsed.remarkTo = to;
            } else {
                at = value(at, 1);
            }
        }
        at = skipSpaces(at + 1);
        if (at != end || !hasCode) {
            throw malformed(hasCode ? "its end" : "a code", at);
        }
    }

    private int fields(int start) {
        byte[] text = bytes;
        int at = after(start, '{');
        for (; text[at] != '}'; at = nextMember(at, '}')) {
            int nameFrom = at + 1;
            int nameTo = at + 2;
            if (((long) WORDS.get(text, at) & LETTER_FIELD_MASK) == LETTER_FIELD && text[nameFrom] >= 'a') {
                at += "\"a\":".length(); // the fields of a send have one-letter names
            } else {
                at = name(at);
                nameTo = to;
            }
            byte first = text[at];
            at = value(at, 2);
            if (hasText(first)) {
                parsed.addField(text, nameFrom, nameTo, from, to);
            }
            if (first == '"') {
                parsed.layout.addFieldText(from, at - 1);
            }
        }
        return at + 1;
    }

    /** Passes a comma, or stays at the closing bracket. RocketMQ allows a comma after the last member. */
    private int nextMember(int start, char closing) {
        int at = skipSpaces(start);
        if (bytes[at] == ',') {
            return skipSpaces(at + 1);
        }
        if (bytes[at] != closing) {
            throw malformed("'" + closing + "'", at);
        }
        return at;
    }

    /** Reads a member's name, and returns where its value starts. */
    private int name(int at) {
        if (bytes[at] != '"') {
            throw malformed("'\"'", at);
        }
        return after(skipSpaces(string(at + 1)), ':');
    }

    /** Takes the first byte of a value. Null, an object and an array have no text. */
    private static boolean hasText(byte first) {
        return first != 'n' && first != '{' && first != '[';
    }

    private int value(int at, int depth) {
        byte first = bytes[at];
        if (first == '"') {
            return string(at + 1);
        }
        if (first == '{' || first == '[') {
            return skipNested(at, depth);
        }
        int stop = at;
        while (isBare(bytes[stop])) {
            stop++;
        }
        if (stop == at) {
            throw malformed("a value", at);
        }
        from = at;
        to = stop;
        return stop;
    }

    private static boolean isBare(byte b) {
        return (b >= '0' && b <= '9') || (b >= 'a' && b <= 'z') || b == '-' || b == '+' || b == '.' || b == 'E';
    }

    private int skipNested(int start, int depth) {
        if (depth >= maxDepth) {
            throw new MalformedFrameException("a header is nested deeper than " + maxDepth + " (maxJsonDepth)");
        }
        boolean object = bytes[start] == '{';
        char closing = object ? '}' : ']';
        int at = skipSpaces(start + 1);
        while (bytes[at] != closing) {
            at = nextMember(value(object ? name(at) : at, depth + 1), closing);
        }
        return at + 1;
    }

    /** Reads a 32-bit number that consists of digits alone into {@link #number}. Returns -1 for anything else. */
    private int digits(int start) {
        byte[] text = bytes;
        int at = start;
        long sum = 0;
        for (int digit; at - start < MAX_DIGITS && (digit = text[at] - '0') >= 0 && digit <= 9; at++) {
            sum = 10 * sum + digit;
        }
        number = (int) sum;
        return at > start && sum == number && !isBare(text[at]) ? at : -1;
    }

    /** Sets {@link #number}. */
    private int integer(int start) {
        int at = digits(start);
        return at >= 0 ? at : unusualInteger(start);
    }

    /** As in RocketMQ, the number may be quoted or have a fraction, and null or an empty string is 0. */
    private int unusualInteger(int start) {
        byte kind = bytes[start];
        int at = value(start, 1);
        if (kind == '{' || kind == '[') {
            throw malformed("a number", at);
        }
        if (kind == 'n' || from == to) {
            number = 0;
            return at;
        }
        boolean negative = bytes[from] == '-';
        int first = negative ? from + 1 : from;
        int point = first;
        while (point < to && bytes[point] != '.') {
            point++;
        }
        boolean valid = point > first && point - first <= MAX_DIGITS;
        for (int i = point + 1; valid && i < to; i++) {
            valid = bytes[i] >= '0' && bytes[i] <= '9';
        }
        long sum = 0;
        for (int i = first; valid && i < point; i++) {
            int digit = bytes[i] - '0';
            valid = digit >= 0 && digit <= 9;
            sum = sum * 10 + digit;
        }
        sum = negative ? -sum : sum;
        if (!valid || sum != (int) sum) {
            throw malformed("a 32-bit number", at);
        }
        number = (int) sum;
        return at;
    }

    /** Reads the string whose text starts at {@code start}. */
    private int string(int start) {
        int stop = nextQuoteOrBackslash(bytes, start);
        from = start;
        to = stop;
        if (bytes[stop] == '\\') {
            parsed.layout.addEscapedString(stop);
            stop = unescape(stop);
        }
        if (stop >= end) {
            throw malformed("the end of a string", stop);
        }
        return stop + 1;
    }

    private static int nextQuoteOrBackslash(byte[] text, int start) {
        int at = start;
        long hits;
        while ((hits = quotesAndBackslashes((long) WORDS.get(text, at))) == 0) {
            at += Long.BYTES;
        }
        return at + (Long.numberOfTrailingZeros(hits) >>> 3);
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
                read = escape(read);
                write = putUtf8(write, number);
            }
        }
        to = write;
        return read;
    }

    /** Reads an escape sequence, and sets {@link #number} to its code point. */
    private int escape(int backslash) {
        byte kind = bytes[backslash + 1];
        int at = backslash + 2;
        if (kind != 'u') {
            int known = "\"\\/bfnrt".indexOf(kind);
            if (known < 0) {
                throw malformed("an escape", at);
            }
            number = "\"\\/\b\f\n\r\t".charAt(known);
            return at;
        }
        char unit = hexUnit(at);
        at += 4;
        if (Character.isHighSurrogate(unit)
                && bytes[at] == '\\'
                && bytes[at + 1] == 'u'
                && Character.isLowSurrogate(hexUnit(at + 2))) {
            number = Character.toCodePoint(unit, hexUnit(at + 2));
            return at + 6;
        }
        number = Character.isSurrogate(unit) ? '?' : unit; // Java also encodes an unpaired surrogate as '?'
        return at;
    }

    private char hexUnit(int first) {
        int unit = 0;
        for (int i = first; i < first + 4; i++) {
            if (!HexFormat.isHexDigit(bytes[i])) {
                throw malformed("four hexadecimal digits", first);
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

    private int skipSpaces(int start) {
        int at = start;
        for (byte b; (b = bytes[at]) <= ' ' && (b == ' ' || b == '\n' || b == '\r' || b == '\t'); ) {
            at++;
        }
        return at;
    }

    /** Requires this character, and passes it and any spaces after it. */
    private int after(int at, char wanted) {
        if (bytes[at] != wanted) {
            throw malformed("'" + wanted + "'", at);
        }
        return skipSpaces(at + 1);
    }

    private MalformedFrameException malformed(String expected, int at) {
        return new MalformedFrameException("a JSON header lacks " + expected + " at byte " + Math.min(at, end));
    }
}
