package io.keelmq.core.internal.config;

import io.keelmq.core.internal.session.SharedLimit;

/**
 * Limits how many long polls, subscriptions, topics, groups and offsets clients can make the broker hold.
 *
 * @param maxHeldPulls counts waiting pops too
 * @param maxSubscriptionBytes the heap for the memberships and filters that clients announce
 */
public record ResourceLimits(
        int maxHeldPulls,
        int maxHeldPullsPerConnection,
        long maxSubscriptionBytes,
        int maxTopics,
        int maxQueues,
        int maxGroups,
        int maxOffsets) {
    /** The limits on memory grow with the heap. */
    public static ResourceLimits defaults() {
        long heapMib = Math.min(Runtime.getRuntime().maxMemory() >> 20, 1 << 16);
        return new ResourceLimits(
                (int) heapMib << 8,
                1 << 14,
                Math.max(1, heapMib / 16) << 20,
                20_000,
                150_000,
                10_000,
                (int) heapMib << 10);
    }

    public SharedLimit newHeldPullLimit() {
        return new SharedLimit(
                maxHeldPulls,
                maxHeldPullsPerConnection,
                "too many pulls are waiting: maxHeldPulls is " + maxHeldPulls + ", and maxHeldPullsPerConnection "
                        + maxHeldPullsPerConnection);
    }

    public SharedLimit newSubscriptionLimit() {
        return new SharedLimit(
                maxSubscriptionBytes,
                maxSubscriptionBytes,
                "clients have announced too many groups and subscriptions: maxSubscriptionBytes is "
                        + maxSubscriptionBytes);
    }
}
