package io.keelmq.store.internal.state;

import org.jspecify.annotations.Nullable;

/** Identifies a consumer group's offset in one queue. */
public record OffsetKey(String group, String topic, int queueId) {
    // Written out, because a record's own methods are slow until the JIT compiles them, and a scrape needs many at
    // once.
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof OffsetKey key
                && queueId == key.queueId
                && group.equals(key.group)
                && topic.equals(key.topic);
    }

    @Override
    public int hashCode() {
        return 31 * (31 * group.hashCode() + topic.hashCode()) + queueId;
    }
}
