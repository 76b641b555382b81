package io.keelmq.store.internal.state;

/** Identifies a queue by topic and queue id. */
public record QueueKey(String topic, int queueId) {}
