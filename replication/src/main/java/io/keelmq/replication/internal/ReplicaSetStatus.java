package io.keelmq.replication.internal;

import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * A group as one node has seen it within the last second.
 *
 * @param change the last that an operator has asked of this node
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

    /** {@code lagBytes} is what its CommitLog lacks of the longest; -1 if that is not known. */
    public record Node(
            Peer peer, Role role, long lagBytes, @Nullable String problem) {}

    /** It has succeeded if it is over and has no problem. */
    public record Change(
            String description, boolean finished, @Nullable String problem) {}
}
