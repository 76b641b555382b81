package io.keelmq.core.internal.session;

/**
 * Says how much a request in flight counts towards its connection's limit, by the memory that its response may take.
 */
public enum RequestWeight {
    /** The response is small, or is sent from the mapped log. */
    LIGHT(RequestWeight.MAX_IN_FLIGHT_BYTES / 256),
    /** The response may take megabytes of heap. */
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
