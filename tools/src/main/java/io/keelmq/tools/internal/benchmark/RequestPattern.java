package io.keelmq.tools.internal.benchmark;

/**
 * What the requests of a load look like and how they are issued.
 *
 * @param batch messages in a request
 * @param inFlight unanswered requests that one connection may have
 * @param rate messages a second, whatever the answers do; 0 to send as fast as answers come
 */
record RequestPattern(
        int bodyBytes, int batch, int connections, int inFlight, int rate, HeaderStyle header, TimerDelay delay) {
    RequestPattern(int bodyBytes, int batch, int connections, int inFlight, int rate, HeaderStyle header) {
        this(bodyBytes, batch, connections, inFlight, rate, header, TimerDelay.NONE);
    }
    /** What a record holds beside its body, with our topic names and properties, and its queue and index entries. */
    private static final int STORED_OVERHEAD_BYTES = 340;

    /** About how much disk a message takes. */
    long storedBytes() {
        return (long) bodyBytes + STORED_OVERHEAD_BYTES;
    }
}
