package io.keelmq.replication.internal;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Makes the table of nodes from a survey. */
record NodeStatusTable(String node, PeerMonitor survey) {
    List<ReplicaSetStatus.Node> nodes(NodeStatus own, boolean takesPart) {
        PeerMonitor.Round round = survey.last();
        long furthest = Math.max(
                round.ownEnd(),
                round.where(NodeStatus::leads)
                        .mapToLong(leader -> leader.required().holding().end())
                        .max()
                        .orElse(0));
        Map<String, ReplicaSetStatus.Node> nodes = new TreeMap<>();
        for (ProbeResult other : round.others()) {
            if (survey.members().contains(other.peer())) {
                nodes.put(other.peer().id(), describe(other, furthest));
            }
        }
        for (Peer member : survey.members()) {
            nodes.putIfAbsent(
                    member.id(),
                    member.id().equals(node)
                            ? describe(
                                    new ProbeResult(
                                            member,
                                            takesPart ? ProbeResult.Kind.TAKES_PART : ProbeResult.Kind.EMPTY,
                                            own,
                                            ""),
                                    furthest)
                            : new ReplicaSetStatus.Node(member, ReplicaSetStatus.Role.JOINING, -1, null));
        }
        return List.copyOf(nodes.values());
    }

    private ReplicaSetStatus.Node describe(ProbeResult sighting, long furthest) {
        NodeStatus standing = sighting.standing();
        ReplicaSetStatus.Role role =
                switch (sighting.kind()) {
                    case TAKES_PART ->
                        sighting.shows(NodeStatus::leads)
                                ? ReplicaSetStatus.Role.LEADER
                                : ReplicaSetStatus.Role.FOLLOWER;
                    case EMPTY, WAITING, OUTSIDE -> ReplicaSetStatus.Role.JOINING;
                    case ABSENT -> ReplicaSetStatus.Role.UNREACHABLE;
                };
        Optional<ReplicaState> holding = standing != null
                ? Optional.of(standing.holding())
                : survey.lastKnownOf(sighting.peer()).filter(last -> role == ReplicaSetStatus.Role.UNREACHABLE);
        String problem = standing != null ? standing.problem() : sighting.cause();
        return new ReplicaSetStatus.Node(
                sighting.peer(),
                role,
                holding.map(known -> Math.max(0, furthest - known.end())).orElse(-1L),
                problem.isEmpty() ? null : problem);
    }
}
