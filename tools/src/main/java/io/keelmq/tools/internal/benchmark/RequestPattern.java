package io.keelmq.tools.internal.benchmark;

/**
 * Describes a benchmark's requests: their size, batching, concurrency and rate.
 *
 * @param batch the messages per request
 * @param inFlight the most requests in flight per connection
 * @param rate a fixed rate in messages a second; 0 to send as fast as responses arrive
 */
record RequestPattern(
        int bodyBytes, int batch, int connections, int inFlight, int rate, HeaderStyle header, TimerDelay delay) {
    RequestPattern(int bodyBytes, int batch, int connections, int inFlight, int rate, HeaderStyle header) {
        this(bodyBytes, batch, connections, inFlight, rate, header, TimerDelay.NONE);
    }
    /**
     * A record's size apart from its body, with the benchmark's topic names and properties, plus its ConsumeQueue and
     * IndexFile entries.
     */
    private static final int STORED_OVERHEAD_BYTES = 340;

    /** Returns the approximate disk space of one message. */
    long storedBytes() {
        return (long) bodyBytes + STORED_OVERHEAD_BYTES;
    }
}
