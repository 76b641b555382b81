package io.keelmq.broker.internal.replication;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Makes the table of nodes from a survey. */
record Roster(String node, Survey survey) {
    List<GroupStatus.Node> nodes(Standing own, boolean takesPart) {
        Survey.Round round = survey.last();
        long furthest = Math.max(
                round.ownEnd(),
                round.where(Standing::leads)
                        .mapToLong(leader -> leader.required().holding().end())
                        .max()
                        .orElse(0));
        Map<String, GroupStatus.Node> nodes = new TreeMap<>();
        for (Sighting other : round.others()) {
            if (survey.members().contains(other.peer())) {
                nodes.put(other.peer().id(), describe(other, furthest));
            }
        }
        for (Peer member : survey.members()) {
            nodes.putIfAbsent(
                    member.id(),
                    member.id().equals(node)
                            ? describe(
                                    new Sighting(
                                            member,
                                            takesPart ? Sighting.Kind.TAKES_PART : Sighting.Kind.EMPTY,
                                            own,
                                            ""),
                                    furthest)
                            : new GroupStatus.Node(member, GroupStatus.Role.JOINING, -1, null));
        }
        return List.copyOf(nodes.values());
    }

    private GroupStatus.Node describe(Sighting sighting, long furthest) {
        Standing standing = sighting.standing();
        GroupStatus.Role role =
                switch (sighting.kind()) {
                    case TAKES_PART ->
                        sighting.shows(Standing::leads) ? GroupStatus.Role.LEADER : GroupStatus.Role.FOLLOWER;
                    case EMPTY, WAITING, OUTSIDE -> GroupStatus.Role.JOINING;
                    case ABSENT -> GroupStatus.Role.UNREACHABLE;
                };
        Optional<Holding> holding = standing != null
                ? Optional.of(standing.holding())
                : survey.lastKnownOf(sighting.peer()).filter(last -> role == GroupStatus.Role.UNREACHABLE);
        String problem = standing != null ? standing.problem() : sighting.cause();
        return new GroupStatus.Node(
                sighting.peer(),
                role,
                holding.map(known -> Math.max(0, furthest - known.end())).orElse(-1L),
                problem.isEmpty() ? null : problem);
    }
}
