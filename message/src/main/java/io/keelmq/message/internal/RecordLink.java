package io.keelmq.message.internal;

/**
 * KeelMQ's use of the header field in which RocketMQ puts a half message's position. No client can set it, and the
 * sign tells it from a position.
 *
 * <pre>
 *  63     62        61         60 ... 0
 *  | ours | expires | advances | the ticket that this record settles, plus 1 |
 * </pre>
 */
public final class RecordLink {
    public static final long NONE = 0;
    public static final long NO_PENDING_ID = -1;

    /** The record's properties may give it a time to live. */
    public static final long EXPIRES = Long.MIN_VALUE | 1L << 62;

    /** The record's properties move a group's offset. */
    public static final long ADVANCES = Long.MIN_VALUE | 1L << 61;

    private static final long PENDING_ID_MASK = (1L << 61) - 1;

    private RecordLink() {}

    public static long settling(long pendingId) {
        return Long.MIN_VALUE | (pendingId + 1);
    }

    public static long settledIdOf(long link) {
        return link < 0 ? (link & PENDING_ID_MASK) - 1 : NO_PENDING_ID;
    }

    public static boolean has(long link, long mark) {
        return (link & mark) == mark;
    }
}
