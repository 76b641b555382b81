package io.keelmq.replication.internal;

import java.io.IOException;
import java.util.Objects;
import java.util.function.Predicate;
import org.apache.ratis.protocol.exceptions.GroupMismatchException;
import org.apache.ratis.protocol.exceptions.ServerNotReadyException;
import org.jspecify.annotations.Nullable;

/** What came of asking a node. {@code standing} is set if it takes part, {@code cause} if it is absent or waiting. */
record ProbeResult(Peer peer, Kind kind, @Nullable NodeStatus standing, String cause) {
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

    static ProbeResult of(Peer peer, PeerClient lines) {
        try {
            return new ProbeResult(
                    peer, Kind.TAKES_PART, NodeStatus.read(lines.ask(peer, PeerQueryHandler.forStanding())), "");
        } catch (IOException | RuntimeException e) {
            if (Throwables.include(e, GroupMismatchException.class)) {
                return StandbyReason.reasonIn(e)
                        .map(reason -> new ProbeResult(peer, Kind.WAITING, null, reason))
                        .orElseGet(() -> new ProbeResult(peer, Kind.EMPTY, null, ""));
            }
            if (Throwables.include(e, ServerNotReadyException.class)) {
                return new ProbeResult(peer, Kind.OUTSIDE, null, "");
            }
            return new ProbeResult(peer, Kind.ABSENT, null, Throwables.describe(e));
        }
    }

    boolean shows(Predicate<NodeStatus> test) {
        return standing != null && test.test(standing);
    }

    NodeStatus required() {
        return Objects.requireNonNull(standing);
    }
}
