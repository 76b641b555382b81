package io.keelmq.core.internal.groups;

import io.keelmq.common.internal.model.Subscription;
import java.util.List;

/**
 * Describes how a client takes part in one consumer group, as its heartbeat announces it.
 *
 * @param push false for a consumer whose application pulls by itself
 * @param startsAtTime whether the consumer starts a queue without a committed offset at a point in time
 * @param startLabel its protocol's name for where it starts, which is only shown to operators
 */
public record Membership(
        String group,
        boolean push,
        boolean broadcasting,
        List<Subscription> subscriptions,
        boolean startsAtTime,
        String startLabel) {}
