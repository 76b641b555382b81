package io.keelmq.client.internal.consume;

import io.keelmq.client.internal.route.TopicQueue;

/**
 * Describes a queue that is assigned to a consumer, with the filter to read it with.
 *
 * @param hasOtherMembers whether the group has other members, one of which may still be processing the queue
 */
public record AssignedQueue(TopicQueue queue, MessageFilter filter, boolean hasOtherMembers) {}
