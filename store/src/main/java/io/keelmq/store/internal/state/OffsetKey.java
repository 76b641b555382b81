package io.keelmq.store.internal.state;

/** Identifies a consumer group's offset in one queue. */
public record OffsetKey(String group, String topic, int queueId) {}
