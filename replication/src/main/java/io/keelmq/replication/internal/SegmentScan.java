package io.keelmq.replication.internal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.zip.CRC32C;
import org.apache.ratis.thirdparty.com.google.protobuf.CodedInputStream;
import org.jspecify.annotations.Nullable;

/**
 * Parses one Raft log segment, and holds the ranges of valid entries in it. A segment is the header {@code RaftLog1}, entries, and perhaps zeros: <pre>
 * | length (varint) | LogEntryProto: term, index, ... | CRC-32C of both (4) |</pre>
 *
 * @param head the entries from the start up to the first that is not valid; perhaps none
 * @param tail the next valid entries after the invalid one; null if there are none
 * @param dataEnd the position after the last byte that is not zero
 * @param unwrittenSector whether a sector between head and tail is all zeros, as one is that never reached the disk
 */
record SegmentScan(SegmentFile file, Range head, @Nullable Range tail, int dataEnd, boolean unwrittenSector) {
    static final String HEADER = "RaftLog1";

    private static final int SECTOR_BYTES = 512;
    private static final int TERM_TAG = 0x08;
    private static final int INDEX_TAG = 0x10;

    /** Bounds the search for a tail in message bodies that resemble entries. */
    private static final int MAX_FALSE_STARTS = 1000;

    /** Consecutive valid entries, and the bytes that they take. */
    record Range(long firstIndex, long lastIndex, long lastTerm, int from, int to) {
        boolean isEmpty() {
            return lastIndex < firstIndex;
        }
    }

    private record EntryHeader(long term, long index, int from, int checksumAt) {}

    static SegmentScan of(SegmentFile file, byte[] bytes) {
        int dataEnd = bytes.length;
        while (dataEnd > 0 && bytes[dataEnd - 1] == 0) {
            dataEnd--;
        }
        boolean hasHeader = new String(bytes, 0, Math.min(bytes.length, HEADER.length()), ISO_8859_1).equals(HEADER);
        Range head = hasHeader
                ? rangeAt(bytes, HEADER.length(), file.firstIndex())
                : new Range(file.firstIndex(), file.firstIndex() - 1, 0, 0, 0);
        Range tail = findTail(bytes, head, dataEnd);
        return new SegmentScan(file, head, tail, dataEnd, tail != null && hasZeroSector(bytes, head.to(), tail.from()));
    }

    /** Whether a closed segment has every entry that its name promises, or an open one has only valid entries. */
    boolean isIntact() {
        return file.isOpen() ? reachesEnd(head) : head.lastIndex() == file.lastIndex();
    }

    boolean reachesEnd(Range range) {
        return range.to() >= dataEnd;
    }

    /**
     * Whether a power cut during a write could explain the damage. The sectors of one write reach the disk in any
     * order.
     */
    boolean looksTorn() {
        return tail == null || unwrittenSector;
    }

    private static Range rangeAt(byte[] bytes, int from, long firstIndex) {
        Range range = new Range(firstIndex, firstIndex - 1, 0, from, from);
        for (EntryHeader entry = headerAt(bytes, from);
                entry != null && entry.index() == range.lastIndex() + 1 && hasValidChecksum(bytes, entry);
                entry = headerAt(bytes, range.to())) {
            range = new Range(firstIndex, entry.index(), entry.term(), from, entry.checksumAt() + Integer.BYTES);
        }
        return range;
    }

    private static @Nullable Range findTail(byte[] bytes, Range head, int dataEnd) {
        int falseStarts = 0;
        for (int at = head.to(); at < dataEnd && falseStarts < MAX_FALSE_STARTS; at++) {
            EntryHeader entry = headerAt(bytes, at);
            if (entry != null && entry.index() > head.lastIndex() && entry.index() - head.lastIndex() < bytes.length) {
                if (hasValidChecksum(bytes, entry)) {
                    return rangeAt(bytes, at, entry.index());
                }
                falseStarts++;
            }
        }
        return null;
    }

    /** Null if no entry can start here. */
    private static @Nullable EntryHeader headerAt(byte[] bytes, int at) {
        CodedInputStream in = CodedInputStream.newInstance(bytes, at, bytes.length - at);
        try {
            int length = in.readRawVarint32();
            int content = at + in.getTotalBytesRead();
            if (length <= 0 || length > bytes.length - content - Integer.BYTES || in.readRawByte() != TERM_TAG) {
                return null;
            }
            long term = in.readUInt64();
            long index = in.readRawByte() == INDEX_TAG ? in.readUInt64() : 0; // protobuf leaves out a zero
            return new EntryHeader(term, index, at, content + length);
        } catch (IOException malformed) {
            return null;
        }
    }

    private static boolean hasValidChecksum(byte[] bytes, EntryHeader entry) {
        CRC32C crc = new CRC32C();
        crc.update(bytes, entry.from(), entry.checksumAt() - entry.from());
        return (int) crc.getValue() == ByteBuffer.wrap(bytes).getInt(entry.checksumAt());
    }

    /** The first sector is checked only from {@code from}, because it also holds earlier entries. */
    private static boolean hasZeroSector(byte[] bytes, int from, int to) {
        boolean zeros = true;
        for (int at = from; at < to; at++) {
            zeros &= bytes[at] == 0;
            if ((at + 1) % SECTOR_BYTES == 0) {
                if (zeros) {
                    return true;
                }
                zeros = true;
            }
        }
        return false;
    }
}
