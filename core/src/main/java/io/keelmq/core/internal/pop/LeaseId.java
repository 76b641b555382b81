package io.keelmq.core.internal.pop;

/**
 * Identifies the lease on one popped message.
 *
 * @param topic the topic that holds the message, which may be the group's POP retry topic
 */
public record LeaseId(String group, String topic, int queueId, long queueOffset, long popTimeMillis, boolean ordered) {}
