package io.keelmq.store.internal.state;

/** Names a group's offset in a queue. */
public record OffsetKey(String group, String topic, int queueId) {}
