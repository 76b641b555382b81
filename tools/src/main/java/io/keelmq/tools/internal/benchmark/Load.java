package io.keelmq.tools.internal.benchmark;

import java.io.IOException;

/**
 * Generates one kind of benchmark traffic when the {@code LoadDriver} calls it. Most of its work happens as responses
 * arrive.
 */
interface Load {
    /** Sends the requests that are due, and returns the nanoseconds until the next one is due. */
    long issue(long nowNanos) throws IOException;

    /** Stops sending, after which the load only waits for the requests in flight. */
    void stop();

    boolean isWaiting();

    boolean isDone();

    /** Returns the completed fraction of a limited load, from 0 to 1; 0 if it has no limit. */
    double fractionDone();

    Recorder recorder();
}
