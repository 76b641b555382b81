package io.keelmq.client;

import java.time.Instant;

/** A place in every queue of a topic. Immutable. */
public final class StartPosition {
    private static final StartPosition EARLIEST = new StartPosition(Instant.MIN);
    private static final StartPosition LATEST = new StartPosition(Instant.MAX);

    private final Instant time;

    private StartPosition(Instant time) {
        this.time = time;
    }

    /** At the oldest message that the broker still has. */
    public static StartPosition earliest() {
        return EARLIEST;
    }

    /** Behind the messages that are there now. */
    public static StartPosition latest() {
        return LATEST;
    }

    /** At the first message that was stored at or after this time, by the broker's clock; at the end if there is none. */
    public static StartPosition at(Instant time) {
        return new StartPosition(Preconditions.time(time));
    }

    /** {@link Instant#MIN} for the earliest, and {@link Instant#MAX} for the latest. */
    public Instant time() {
        return time;
    }

    @Override
    public String toString() {
        return time.equals(Instant.MIN) ? "earliest" : time.equals(Instant.MAX) ? "latest" : time.toString();
    }
}
