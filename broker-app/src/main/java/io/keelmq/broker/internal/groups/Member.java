package io.keelmq.broker.internal.groups;

import io.keelmq.common.internal.model.Subscription;
import io.keelmq.message.internal.Names;
import io.keelmq.protocol.internal.body.Heartbeat;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Collectors;

/** A client's place in a group, as its last heartbeat on one connection gave it. */
public record Member(
        String clientId,
        boolean push,
        boolean broadcasting,
        Map<String, Subscription> subscriptions,
        String startsFrom,
        long seenNanos) {
    static Member of(String clientId, Heartbeat.ConsumerData membership, long nowNanos) {
        Map<String, Subscription> byTopic = new HashMap<>();
        membership.subscriptions().forEach(subscription -> byTopic.put(subscription.topic(), subscription));
        return new Member(
                clientId,
                membership.push(),
                membership.broadcasting(),
                byTopic,
                membership.consumeFromWhere(),
                nowNanos);
    }

    /** About how much heap it takes. */
    long heapBytes() {
        return 512
                + 2L * clientId.length()
                + subscriptions.values().stream().mapToLong(LastReads::bytesOf).sum();
    }

    /** What it subscribes to, short and fit for a log. */
    String describe() {
        String all = subscriptions.values().stream()
                .filter(subscription -> !subscription.topic().startsWith(Names.RETRY_PREFIX))
                .map(subscription -> subscription.topic() + " [" + subscription.expression() + "]")
                .sorted()
                .collect(Collectors.joining(", "));
        return (all.length() > 300 ? all.substring(0, 300) + "..." : all).replaceAll("\\p{Cntrl}", " ");
    }

    /** Whether both want the same messages, whatever the versions of their subscriptions. */
    boolean subscribesLike(Member other) {
        return subscriptions.size() == other.subscriptions.size()
                && subscriptions.values().stream().allMatch(mine -> {
                    Subscription theirs = other.subscriptions.get(mine.topic());
                    return theirs != null && mine.wantsTheSameAs(theirs);
                });
    }
}
