package io.keelmq.broker.internal.replication;

import java.io.IOException;
import java.util.Objects;
import java.util.function.Predicate;
import org.apache.ratis.protocol.exceptions.GroupMismatchException;
import org.apache.ratis.protocol.exceptions.ServerNotReadyException;
import org.jspecify.annotations.Nullable;

/** What came of asking a node. {@code standing} is set if it takes part, {@code cause} if it is absent or waiting. */
record Sighting(Peer peer, Kind kind, @Nullable Standing standing, String cause) {
    enum Kind {
        TAKES_PART,
        /** It has no Raft log yet. */
        EMPTY,
        /** It has the replica set's data, but no Raft log that it may use. */
        WAITING,
        /** It has the group's data, and waits to be added. */
        OUTSIDE,
        ABSENT
    }

    static Sighting of(Peer peer, Lines lines) {
        try {
            return new Sighting(peer, Kind.TAKES_PART, Standing.read(lines.ask(peer, Answers.forStanding())), "");
        } catch (IOException | RuntimeException e) {
            if (Causes.include(e, GroupMismatchException.class)) {
                return WaitingNotice.reasonIn(e)
                        .map(reason -> new Sighting(peer, Kind.WAITING, null, reason))
                        .orElseGet(() -> new Sighting(peer, Kind.EMPTY, null, ""));
            }
            if (Causes.include(e, ServerNotReadyException.class)) {
                return new Sighting(peer, Kind.OUTSIDE, null, "");
            }
            return new Sighting(peer, Kind.ABSENT, null, Causes.describe(e));
        }
    }

    boolean shows(Predicate<Standing> test) {
        return standing != null && test.test(standing);
    }

    Standing required() {
        return Objects.requireNonNull(standing);
    }
}
