package io.keelmq.core.internal.groups;

import io.keelmq.common.internal.model.Subscription;
import io.keelmq.message.internal.Names;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Collectors;

/** Describes one client's membership in a consumer group, as of its last heartbeat on one connection. */
public record GroupMember(
        String clientId,
        boolean push,
        boolean broadcasting,
        Map<String, Subscription> subscriptions,
        boolean startsAtTime,
        String startLabel,
        long seenNanos) {
    static GroupMember of(String clientId, Membership membership, long nowNanos) {
        Map<String, Subscription> byTopic = new HashMap<>();
        membership.subscriptions().forEach(subscription -> byTopic.put(subscription.topic(), subscription));
        return new GroupMember(
                clientId,
                membership.push(),
                membership.broadcasting(),
                byTopic,
                membership.startsAtTime(),
                membership.startLabel(),
                nowNanos);
    }

    /** About how much heap it takes. */
    long heapBytes() {
        return 512
                + 2L * clientId.length()
                + subscriptions.values().stream()
                        .mapToLong(RecentFilters::bytesOf)
                        .sum();
    }

    /** Its subscriptions as a short text that is safe to log. */
    String describe() {
        String all = subscriptions.values().stream()
                .filter(subscription -> !subscription.topic().startsWith(Names.RETRY_PREFIX))
                .map(subscription -> subscription.topic() + " [" + subscription.expression() + "]")
                .sorted()
                .collect(Collectors.joining(", "));
        return (all.length() > 300 ? all.substring(0, 300) + "..." : all).replaceAll("\\p{Cntrl}", " ");
    }

    /** Whether both want the same messages, whatever the versions of their subscriptions. */
    boolean subscribesLike(GroupMember other) {
        return subscriptions.size() == other.subscriptions.size()
                && subscriptions.values().stream().allMatch(mine -> {
                    Subscription theirs = other.subscriptions.get(mine.topic());
                    return theirs != null && mine.hasSameFilterAs(theirs);
                });
    }
}
