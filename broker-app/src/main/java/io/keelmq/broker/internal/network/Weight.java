package io.keelmq.broker.internal.network;

/** How much of a connection's allowance a request takes up while its answer is outstanding. */
public enum Weight {
    /** A small answer, or one that lies in the mapping. */
    LIGHT(Connection.MAX_OUTSTANDING_BYTES / 256),
    /** An answer that may take megabytes of heap. */
    HEAVY(Connection.MAX_OUTSTANDING_BYTES / 4),
    /** The connection's later requests wait for this one, and so see its effect. */
    EXCLUSIVE(Connection.MAX_OUTSTANDING_BYTES);

    final int bytes;

    Weight(int bytes) {
        this.bytes = bytes;
    }
}
