package io.keelmq.replication.internal;

import java.util.Optional;
import org.apache.ratis.conf.Parameters;
import org.apache.ratis.protocol.exceptions.GroupMismatchException;
import org.jspecify.annotations.Nullable;

/**
 * Tells the other nodes why this node is not voting although it has the replica set's data. A standby server has no
 * state machine to query, so the reason travels in Ratis's "unknown group" error. Thread-safe.
 */
final class StandbyReason {
    private static final String PREFIX = "keelmq-waiting:";
    private static final String PARAMETER = StandbyReason.class.getName();

    private volatile @Nullable String reason;

    /** Null means that the node has no data. Empty means that it has no problem, and is only copying. */
    void set(@Nullable String newReason) {
        reason = newReason;
    }

    void refuseIfSet() throws GroupMismatchException {
        String text = reason;
        if (text != null) {
            throw new GroupMismatchException(PREFIX + text);
        }
    }

    /** Extracts the reason from a failed query, if the failure carries one. */
    static Optional<String> reasonIn(Throwable failure) {
        String text = Throwables.describe(failure);
        int at = text.indexOf(PREFIX);
        return at < 0 ? Optional.empty() : Optional.of(text.substring(at + PREFIX.length()));
    }

    void addTo(Parameters parameters) {
        parameters.put(PARAMETER, this, StandbyReason.class);
    }

    static @Nullable StandbyReason in(Parameters parameters) {
        return parameters.get(PARAMETER, StandbyReason.class);
    }
}
