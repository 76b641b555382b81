package io.keelmq.core.internal.groups;

/** Names one queue of a topic on one broker. */
public record QueueName(String topic, String broker, int queueId) {}
