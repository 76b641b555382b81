package io.keelmq.store.internal.state;

/** Names a queue. */
public record QueueKey(String topic, int queueId) {}
