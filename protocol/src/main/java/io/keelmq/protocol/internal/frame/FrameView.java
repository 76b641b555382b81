package io.keelmq.protocol.internal.frame;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Reads a frame in place, without allocating. The header is copied once, and its fields become ranges of plain UTF-8 in
 * {@link #bytes} in either encoding; the body stays in the source buffer. If a field is repeated, the last one counts.
 * Not thread-safe, and valid until the next {@link #wrap}.
 */
public final class FrameView implements Fields {
    public static final int ABSENT = -1;

    private static final int USUAL_HEADER_BYTES = 4096;
    /** Spare bytes after the header, so that parsers can read whole words and look ahead without bounds checks. */
    private static final int SLACK_BYTES = 16;

    private static final int RECENT_HEADERS = 4;

    private final JsonHeaderParser jsonParser;

    /** By length, because a producer's headers take turns among a few lengths, such as for queues 9 and 10. */
    private final ParsedHeader[] recent = new ParsedHeader[RECENT_HEADERS];

    private ParsedHeader header;
    private byte[] bytes = new byte[USUAL_HEADER_BYTES];
    private ByteBuffer source = ByteBuffer.allocate(0);
    private int headerAt;
    private int bodyAt;
    private int bodyBytes;

    public FrameView() {
        this(FrameLayout.MAX_JSON_DEPTH);
    }

    public FrameView(int maxJsonDepth) {
        jsonParser = new JsonHeaderParser(maxJsonDepth);
        Arrays.setAll(recent, index -> new ParsedHeader());
        header = recent[0];
    }

    /**
     * Parses the header of a frame whose size came from {@link FrameLayout#frameBytes}. Throws {@link
     * MalformedFrameException}.
     */
    public FrameView wrap(ByteBuffer frames, int at, int frameBytes) {
        int headerBytes = FrameLayout.headerBytes(frames, at);
        if (headerBytes + SLACK_BYTES > bytes.length) {
            bytes = new byte
                    [Math.max(headerBytes + SLACK_BYTES, Math.min(2 * bytes.length, FrameLayout.MAX_HEADER_BYTES))];
        }
        frames.get(at + FrameLayout.PREFIX_BYTES, bytes, 0, headerBytes);
        source = frames;
        headerAt = at + FrameLayout.PREFIX_BYTES;
        bodyAt = at + FrameLayout.PREFIX_BYTES + headerBytes;
        bodyBytes = frameBytes - FrameLayout.PREFIX_BYTES - headerBytes;
        header = recent[headerBytes % RECENT_HEADERS];
        if (frames.get(at + Integer.BYTES) == FrameLayout.JSON_ENCODING) {
            jsonParser.parse(bytes, headerBytes, header);
        } else {
            header.clear();
            BinaryHeader.parse(bytes, headerBytes, header);
        }
        return this;
    }

    int headerAt() {
        return headerAt;
    }

    /** Returns the index of the field with this one-letter name, as sends use, or {@link #ABSENT}. */
    public int field(char letter) {
        return header.field(letter);
    }

    /** Returns the index of the field with this ASCII name, or {@link #ABSENT}. */
    public int field(String name) {
        for (int field = fieldCount() - 1; field >= 0; field--) {
            if (isNamed(field, name)) {
                return field;
            }
        }
        return ABSENT;
    }

    int fieldCount() {
        return header.fieldCount();
    }

    /** Compares field names as {@link String#compareTo} does, which is the order in which clients sign. */
    int compareNames(int field, int other) {
        int from = header.nameFrom(field);
        int to = header.nameTo(field);
        int otherFrom = header.nameFrom(other);
        int otherTo = header.nameTo(other);
        boolean firstDiffers = from < to && otherFrom < otherTo && bytes[from] != bytes[otherFrom];
        int at = firstDiffers ? 0 : Arrays.mismatch(bytes, from, to, bytes, otherFrom, otherTo);
        if (at < 0 || from + at == to || otherFrom + at == otherTo) {
            return (to - from) - (otherTo - otherFrom);
        }
        return rankOf(bytes[from + at]) - rankOf(bytes[otherFrom + at]);
    }

    /** In UTF-16 order, U+E000 to U+FFFF sort after the supplementary characters. */
    private static int rankOf(byte utf8) {
        return (utf8 & 0xFE) == 0xEE ? 0x100 + (utf8 & 1) : utf8 & 0xFF;
    }

    private boolean isNamed(int field, String name) {
        int from = header.nameFrom(field);
        if (header.nameTo(field) - from != name.length()) {
            return false;
        }
        for (int i = 0; i < name.length(); i++) {
            if (bytes[from + i] != name.charAt(i)) {
                return false;
            }
        }
        return true;
    }

    public byte[] bytes() {
        return bytes;
    }

    public int valueFrom(int field) {
        return header.valueFrom(field);
    }

    public int valueTo(int field) {
        return header.valueTo(field);
    }

    public String value(int field) {
        return decode(valueFrom(field), valueTo(field));
    }

    /** Parses the value as a number from {@code min} to {@code max}. The name is for the error message. */
    public long number(int field, String name, long min, long max) {
        int from = valueFrom(field);
        int to = valueTo(field);
        boolean plain = to > from && to - from <= 18; // so few digits cannot overflow
        long number = 0;
        for (int at = from; plain && at < to; at++) {
            int digit = bytes[at] - '0';
            plain = digit >= 0 && digit <= 9;
            number = number * 10 + digit;
        }
        return plain && number >= min && number <= max ? number : Fields.parse(name, value(field), min, max);
    }

    @Override
    public @Nullable String find(String name) {
        int field = field(name);
        return field == ABSENT ? null : value(field);
    }

    @Override
    public long int64(String name) {
        int field = field(name);
        return field == ABSENT ? Fields.super.int64(name) : number(field, name, Long.MIN_VALUE, Long.MAX_VALUE);
    }

    @Override
    public int int32(String name) {
        int field = field(name);
        return field == ABSENT
                ? Fields.super.int32(name)
                : (int) number(field, name, Integer.MIN_VALUE, Integer.MAX_VALUE);
    }

    public int code() {
        return header.code;
    }

    public int opaque() {
        return header.opaque;
    }

    public boolean isResponse() {
        return (header.flag & FrameLayout.RESPONSE_FLAG) != 0;
    }

    public boolean isOneWay() {
        return (header.flag & FrameLayout.ONE_WAY_FLAG) != 0;
    }

    /** Returns the buffer that holds the body, at the absolute index {@link #bodyAt}. */
    public ByteBuffer source() {
        return source;
    }

    public int bodyAt() {
        return bodyAt;
    }

    public int bodyBytes() {
        return bodyBytes;
    }

    public byte[] copyBody() {
        byte[] body = new byte[bodyBytes];
        source.get(bodyAt, body);
        return body;
    }

    /** Returns a copy that outlives this view. */
    public Frame toFrame() {
        Frame frame = new Frame(header.code, header.flag).opaque(header.opaque).body(copyBody());
        for (int field = 0; field < fieldCount(); field++) {
            frame.field(decode(header.nameFrom(field), header.nameTo(field)), value(field));
        }
        return frame.remark(header.remarkTo > header.remarkFrom ? decode(header.remarkFrom, header.remarkTo) : null);
    }

    private String decode(int from, int to) {
        return new String(bytes, from, to - from, UTF_8);
    }
}
