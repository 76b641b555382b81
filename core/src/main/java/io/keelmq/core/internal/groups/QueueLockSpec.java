package io.keelmq.core.internal.groups;

import java.util.List;

/**
 * Describes a request to lock or unlock queues for one member of a consumer group.
 *
 * @param handOver the locks keep no order, and only make the next owner wait for this member's commit
 */
public record QueueLockSpec(String group, String clientId, List<QueueName> queues, boolean handOver) {}
