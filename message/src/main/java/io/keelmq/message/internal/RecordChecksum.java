package io.keelmq.message.internal;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.zip.CRC32;

/**
 * Computes and verifies the two checksums of a record. One covers the body. The other covers the whole record and is
 * its last 20 bytes, the trailer: {@code __CRC32# 01 <ten decimal digits, lowest first> 02}. Not thread-safe.
 */
public final class RecordChecksum {
    public static final int TRAILER_BYTES = 20;

    private static final long NAME =
            ByteBuffer.wrap(PropertyName.CHECKSUM.text().getBytes(US_ASCII)).getLong();
    private static final int DIGITS_AT = 9;
    private static final int DIGITS = 10;

    private final CRC32 crc = new CRC32();
    private final byte[] trailer = ByteBuffer.allocate(TRAILER_BYTES)
            .putLong(NAME)
            .put(PropertyBuffer.NAME_END)
            .put(TRAILER_BYTES - 1, PropertyBuffer.VALUE_END)
            .array();
    private final byte[] found = new byte[TRAILER_BYTES];
    private ByteBuffer source = ByteBuffer.allocate(0);
    /** A duplicate of the source, since other threads may be reading that. */
    private ByteBuffer window = source;

    /** The CRC-32 of a range, with the top bit cleared. */
    @SuppressWarnings("ReferenceEquality") // the same buffer, not the same content
    int crc31(ByteBuffer bytes, int at, int count) {
        if (bytes != source) {
            source = bytes;
            window = bytes.duplicate();
        }
        crc.reset();
        crc.update(window.limit(at + count).position(at));
        return (int) crc.getValue() & Integer.MAX_VALUE;
    }

    /** Writes the trailer of the finished record at {@code at}. */
    void seal(ByteBuffer bytes, int at, int size) {
        bytes.put(at + size - TRAILER_BYTES, trailerOf(bytes, at, size));
    }

    public boolean wholeMatches(RecordView record) {
        if (record.propertiesBytes() < TRAILER_BYTES) {
            return false;
        }
        record.buffer().get(record.end() - TRAILER_BYTES, found);
        return Arrays.equals(found, trailerOf(record.buffer(), record.start(), record.size()));
    }

    public boolean bodyMatches(RecordView record) {
        return record.bodyCrc() == crc31(record.buffer(), record.bodyAt(), record.bodyBytes());
    }

    /** Returns whether the record ends in a trailer, even a partly damaged one. */
    public static boolean resemblesTrailer(RecordView record) {
        long differences = record.buffer().getLong(record.end() - TRAILER_BYTES) ^ NAME;
        int equalBytes = 0;
        for (int shift = 0; shift < Long.SIZE; shift += Byte.SIZE) {
            equalBytes += ((differences >>> shift) & 0xFF) == 0 ? 1 : 0;
        }
        return equalBytes >= Long.BYTES / 2;
    }

    private byte[] trailerOf(ByteBuffer bytes, int at, int size) {
        int rest = crc31(bytes, at, size - TRAILER_BYTES);
        for (int i = 0; i < DIGITS; i++, rest /= 10) {
            trailer[DIGITS_AT + i] = (byte) ('0' + rest % 10);
        }
        return trailer;
    }
}
