package io.keelmq.core.internal.cluster;

import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * Reports the roles and lag of a replica set's nodes, as one node saw them within the last second.
 *
 * @param change the last change that an operator requested from this node
 */
public record ReplicaSetStatus(
        String node,
        @Nullable String leader,
        long term,
        List<Node> nodes,
        @Nullable Change change) {
    public enum Role {
        LEADER,
        FOLLOWER,
        JOINING,
        UNREACHABLE;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /** One node. {@code lagBytes} is how far its CommitLog is behind the longest one; -1 if unknown. */
    public record Node(
            Peer peer, Role role, long lagBytes, @Nullable String problem) {}

    /** A leadership transfer or membership change. It has succeeded if it is finished and has no problem. */
    public record Change(
            String description, boolean finished, @Nullable String problem) {}
}
