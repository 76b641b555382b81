package io.keelmq.core.internal.session;

/** How much of a connection's allowance a request takes up while its answer is outstanding. */
public enum RequestWeight {
    /** A small answer, or one that lies in the mapping. */
    LIGHT(RequestWeight.MAX_IN_FLIGHT_BYTES / 256),
    /** An answer that may take megabytes of heap. */
    HEAVY(RequestWeight.MAX_IN_FLIGHT_BYTES / 4),
    /** The connection's later requests wait for this one, and so see its effect. */
    EXCLUSIVE(RequestWeight.MAX_IN_FLIGHT_BYTES);

    /** A connection whose requests in flight weigh this much is no longer read. */
    public static final int MAX_IN_FLIGHT_BYTES = 1 << 20;

    private final int bytes;

    RequestWeight(int bytes) {
        this.bytes = bytes;
    }

    public int bytes() {
        return bytes;
    }
}
