package io.keelmq.broker.internal.groups;

import io.keelmq.protocol.internal.body.Heartbeat;
import io.keelmq.protocol.internal.body.Subscription;
import java.util.HashMap;
import java.util.Map;

/** A client's place in a group, as its last heartbeat on one connection gave it. */
public record Member(
        String clientId, boolean broadcastingPush, Map<String, Subscription> subscriptions, long seenNanos) {
    static Member of(String clientId, Heartbeat.Membership membership, long nowNanos) {
        Map<String, Subscription> byTopic = new HashMap<>();
        membership.subscriptions().forEach(subscription -> byTopic.put(subscription.topic(), subscription));
        return new Member(clientId, membership.broadcasting() && membership.push(), byTopic, nowNanos);
    }

    /** Whether both want the same messages, whatever the versions of their subscriptions. */
    boolean subscribesLike(Member other) {
        return subscriptions.size() == other.subscriptions.size()
                && subscriptions.values().stream().allMatch(mine -> {
                    Subscription theirs = other.subscriptions.get(mine.topic());
                    return theirs != null
                            && (mine.expression().equals(theirs.expression())
                                    || Subscription.tagsOf(mine.expression())
                                            .equals(Subscription.tagsOf(theirs.expression())));
                });
    }
}
