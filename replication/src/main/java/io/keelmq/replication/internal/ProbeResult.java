package io.keelmq.replication.internal;

import io.keelmq.core.internal.cluster.Peer;
import java.io.IOException;
import java.util.Objects;
import java.util.function.Predicate;
import org.apache.ratis.protocol.exceptions.GroupMismatchException;
import org.apache.ratis.protocol.exceptions.ServerNotReadyException;
import org.jspecify.annotations.Nullable;

/**
 * Holds the result of asking another node for its status. {@code status} is set if the node is participating; {@code
 * error} is set if it is unreachable or recovering.
 */
record ProbeResult(Peer peer, Kind kind, @Nullable NodeStatus status, String error) {
    enum Kind {
        PARTICIPATING,
        /** The node has no Raft log yet. */
        EMPTY,
        /** The node has the replica set's data, but no usable Raft log. */
        RECOVERING,
        /** The node has the replica set's data, and waits to be added as a member. */
        NOT_ADDED,
        UNREACHABLE
    }

    static ProbeResult of(Peer peer, PeerClient client) {
        try {
            return new ProbeResult(
                    peer, Kind.PARTICIPATING, NodeStatus.read(client.query(peer, PeerQueryHandler.statusQuery())), "");
        } catch (IOException | RuntimeException e) {
            if (Throwables.include(e, GroupMismatchException.class)) {
                return StandbyReason.reasonIn(e)
                        .map(reason -> new ProbeResult(peer, Kind.RECOVERING, null, reason))
                        .orElseGet(() -> new ProbeResult(peer, Kind.EMPTY, null, ""));
            }
            if (Throwables.include(e, ServerNotReadyException.class)) {
                return new ProbeResult(peer, Kind.NOT_ADDED, null, "");
            }
            return new ProbeResult(peer, Kind.UNREACHABLE, null, Throwables.describe(e));
        }
    }

    boolean hasStatus(Predicate<NodeStatus> test) {
        return status != null && test.test(status);
    }

    NodeStatus requireStatus() {
        return Objects.requireNonNull(status);
    }
}
