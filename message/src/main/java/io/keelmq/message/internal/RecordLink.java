package io.keelmq.message.internal;

/**
 * Encodes a record's link: the header field that names the pending record which this record settles. Two flags in it
 * say that the record may have a time to live, and that it advances a consumer offset. RocketMQ stores a half message's
 * CommitLog offset there, which is never negative, so the sign bit tells the two uses apart. Clients cannot set the field.
 *
 * <pre>
 *  63     62        61         60 ... 0
 *  | ours | expires | advances | the pending id that this record settles, plus 1 |
 * </pre>
 */
public final class RecordLink {
    public static final long NONE = 0;
    public static final long NO_PENDING_ID = -1;

    /** Set if the record's properties may give it a time to live. */
    public static final long EXPIRES = Long.MIN_VALUE | 1L << 62;

    /** Set if the record's properties advance a consumer offset. */
    public static final long ADVANCES = Long.MIN_VALUE | 1L << 61;

    /** The whole link of a lease's record that takes over from the lease in the broker's state. */
    public static final long REPLACES_LEASE = Long.MIN_VALUE;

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
