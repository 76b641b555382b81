package io.keelmq.consumequeue.internal;

import io.keelmq.commitlog.internal.disk.EntryFile;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/**
 * Holds consecutive, verified entries of one ConsumeQueue. Immutable. An entry is big-endian:
 *
 * <pre>
 *  0          8             12        20
 *  | position | recordBytes | tagHash |
 * </pre>
 *
 * <p>The entry of a lost record repeats the previous entry, with a tag that no hash can equal. That keeps positions
 * sorted for searches, and RocketMQ serves a duplicate instead of failing. If there is no previous entry, it is
 * RocketMQ's filler entry.
 */
public final class QueueBlock {
    static final int ENTRY_BYTES = EntryFile.ENTRY_BYTES;
    static final long LOST_TAG = Long.MAX_VALUE;
    static final int FILLER_BYTES = Integer.MAX_VALUE;

    private static final int RECORD_BYTES_AT = 8;
    private static final int TAG_HASH_AT = 12;
    private static final VarHandle INTS = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);
    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

    private final long firstOffset;
    private final byte[] entries;

    public QueueBlock(long firstOffset, byte[] entries) {
        this.firstOffset = firstOffset;
        this.entries = entries;
    }

    static void put(byte[] entries, int index, long position, int recordBytes, long tagHash) {
        int at = index * ENTRY_BYTES;
        LONGS.set(entries, at, position);
        INTS.set(entries, at + RECORD_BYTES_AT, recordBytes);
        LONGS.set(entries, at + TAG_HASH_AT, tagHash);
    }

    public long firstOffset() {
        return firstOffset;
    }

    public long endOffset() {
        return firstOffset + entries.length / ENTRY_BYTES;
    }

    public long position(long offset) {
        return (long) LONGS.get(entries, at(offset));
    }

    public int recordBytes(long offset) {
        return (int) INTS.get(entries, at(offset) + RECORD_BYTES_AT);
    }

    public long tagHash(long offset) {
        return (long) LONGS.get(entries, at(offset) + TAG_HASH_AT);
    }

    /** Returns whether this offset has no message, so that readers must skip it. */
    public boolean isLost(long offset) {
        return tagHash(offset) == LOST_TAG || recordBytes(offset) == FILLER_BYTES;
    }

    private int at(long offset) {
        return (int) (offset - firstOffset) * ENTRY_BYTES;
    }
}
