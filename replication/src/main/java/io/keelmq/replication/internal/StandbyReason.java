package io.keelmq.replication.internal;

import java.util.Optional;
import org.apache.ratis.conf.Parameters;
import org.apache.ratis.protocol.exceptions.GroupMismatchException;
import org.jspecify.annotations.Nullable;

/**
 * Tells the other nodes why this one, which has data of the replica set, takes no part. It has no state machine to query then, so
 * the reason travels in the refusal that Ratis gives for an unknown group. Any thread.
 */
final class StandbyReason {
    private static final String PREFIX = "keelmq-waiting:";
    private static final String PARAMETER = StandbyReason.class.getName();

    private volatile @Nullable String reason;

    /** Null for a node without data; empty for one that has no problem, and only copies. */
    void set(@Nullable String newReason) {
        reason = newReason;
    }

    void refuseIfSet() throws GroupMismatchException {
        String text = reason;
        if (text != null) {
            throw new GroupMismatchException(PREFIX + text);
        }
    }

    /** The reason, if this failure of a query is such a refusal. */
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
