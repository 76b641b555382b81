package io.keelmq.store.internal.state;

import org.jspecify.annotations.Nullable;

/** Identifies a queue by topic and queue id. */
public record QueueKey(String topic, int queueId) {
    // Written out, because the first call of a record's own methods adds 50 ms to a recovery.
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof QueueKey key && queueId == key.queueId && topic.equals(key.topic);
    }

    @Override
    public int hashCode() {
        return 31 * topic.hashCode() + queueId;
    }
}
