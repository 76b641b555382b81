package io.keelmq.client;

import java.time.Instant;

/** Names a position in every queue of a topic: earliest, latest, or a point in time. Immutable. */
public final class StartPosition {
    private static final StartPosition EARLIEST = new StartPosition(Instant.MIN);
    private static final StartPosition LATEST = new StartPosition(Instant.MAX);

    private final Instant time;

    private StartPosition(Instant time) {
        this.time = time;
    }

    /** Returns the position of the oldest message that the broker still has. */
    public static StartPosition earliest() {
        return EARLIEST;
    }

    /** Returns the position after the messages that are stored now. */
    public static StartPosition latest() {
        return LATEST;
    }

    /**
     * Returns the position of the first message stored at or after this time by the broker's clock, or the end if there
     * is none.
     */
    public static StartPosition at(Instant time) {
        return new StartPosition(Preconditions.time(time));
    }

    /** Returns the time: {@link Instant#MIN} for earliest, and {@link Instant#MAX} for latest. */
    public Instant time() {
        return time;
    }

    @Override
    public String toString() {
        return time.equals(Instant.MIN) ? "earliest" : time.equals(Instant.MAX) ? "latest" : time.toString();
    }
}
