package io.keelmq.tools.internal.benchmark;

import java.io.IOException;

/** Traffic that a {@link LoadDriver} keeps going. It does most of its work as answers arrive. */
interface Load {
    /** Sends what is due, and returns the nanoseconds until more is. */
    long issue(long nowNanos) throws IOException;

    /** From now on it only waits for what is under way. */
    void stop();

    boolean isWaiting();

    boolean isDone();

    /** How much of a limited amount of work is behind it, from 0 to 1; 0 if there is no limit. */
    double fractionDone();

    Recorder recorder();
}
