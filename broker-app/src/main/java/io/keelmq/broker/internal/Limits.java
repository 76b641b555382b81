package io.keelmq.broker.internal;

import io.keelmq.broker.internal.network.Allowance;
import io.keelmq.broker.internal.network.NetworkLimits;

/**
 * What clients may take of a broker.
 *
 * @param maxHeldPulls pops count too
 * @param maxSubscriptionBytes of heap, for what heartbeats bring
 */
public record Limits(
        NetworkLimits network,
        int maxHeldPulls,
        int maxHeldPullsPerConnection,
        long maxSubscriptionBytes,
        int maxTopics,
        int maxQueues,
        int maxGroups,
        int maxOffsets) {
    /** Some follow the heap. */
    public static Limits defaults(boolean tls) {
        long heapMib = Math.min(Runtime.getRuntime().maxMemory() >> 20, 1 << 16);
        return new Limits(
                NetworkLimits.defaults(tls),
                (int) heapMib << 8,
                1 << 14,
                Math.max(1, heapMib / 16) << 20,
                20_000,
                150_000,
                10_000,
                (int) heapMib << 10);
    }

    Allowance newHolds() {
        return new Allowance(
                maxHeldPulls,
                maxHeldPullsPerConnection,
                "too many pulls are waiting: maxHeldPulls is " + maxHeldPulls + ", and maxHeldPullsPerConnection "
                        + maxHeldPullsPerConnection);
    }

    Allowance newSubscriptions() {
        return new Allowance(
                maxSubscriptionBytes,
                maxSubscriptionBytes,
                "clients have announced too many groups and subscriptions: maxSubscriptionBytes is "
                        + maxSubscriptionBytes);
    }
}
