package io.keelmq.client.internal.consume;

import io.keelmq.client.internal.route.TopicQueue;

/**
 * A queue that a consumer is to read.
 *
 * @param hasOtherMembers whether the group has other members, one of which may still be working on it
 */
public record AssignedQueue(TopicQueue queue, MessageFilter filter, boolean hasOtherMembers) {}
