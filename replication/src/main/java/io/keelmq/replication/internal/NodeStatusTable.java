package io.keelmq.replication.internal;

import io.keelmq.core.internal.cluster.Peer;
import io.keelmq.core.internal.cluster.ReplicaSetStatus;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Builds the list of nodes with their roles and lag for {@link ReplicaSetStatus}, from the latest probes. */
record NodeStatusTable(String node, PeerMonitor monitor) {
    List<ReplicaSetStatus.Node> nodes(NodeStatus own, boolean participating) {
        PeerMonitor.Round round = monitor.lastRound();
        long furthest = Math.max(
                round.ownEnd(),
                round.where(NodeStatus::serving)
                        .mapToLong(leader -> leader.requireStatus().state().logEnd())
                        .max()
                        .orElse(0));
        Map<String, ReplicaSetStatus.Node> nodes = new TreeMap<>();
        for (ProbeResult other : round.others()) {
            if (monitor.members().contains(other.peer())) {
                nodes.put(other.peer().id(), describe(other, furthest));
            }
        }
        for (Peer member : monitor.members()) {
            nodes.putIfAbsent(
                    member.id(),
                    member.id().equals(node)
                            ? describe(
                                    new ProbeResult(
                                            member,
                                            participating ? ProbeResult.Kind.PARTICIPATING : ProbeResult.Kind.EMPTY,
                                            own,
                                            ""),
                                    furthest)
                            : new ReplicaSetStatus.Node(member, ReplicaSetStatus.Role.JOINING, -1, null));
        }
        return List.copyOf(nodes.values());
    }

    private ReplicaSetStatus.Node describe(ProbeResult probeResult, long furthest) {
        NodeStatus status = probeResult.status();
        ReplicaSetStatus.Role role =
                switch (probeResult.kind()) {
                    case PARTICIPATING ->
                        probeResult.hasStatus(NodeStatus::serving)
                                ? ReplicaSetStatus.Role.LEADER
                                : ReplicaSetStatus.Role.FOLLOWER;
                    case EMPTY, RECOVERING, NOT_ADDED -> ReplicaSetStatus.Role.JOINING;
                    case UNREACHABLE -> ReplicaSetStatus.Role.UNREACHABLE;
                };
        Optional<ReplicaState> state = status != null
                ? Optional.of(status.state())
                : monitor.lastKnownOf(probeResult.peer()).filter(last -> role == ReplicaSetStatus.Role.UNREACHABLE);
        String problem = status != null ? status.problem() : probeResult.error();
        return new ReplicaSetStatus.Node(
                probeResult.peer(),
                role,
                state.map(known -> Math.max(0, furthest - known.logEnd())).orElse(-1L),
                problem.isEmpty() ? null : problem);
    }
}
