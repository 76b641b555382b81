package io.keelmq.client.internal.consume;

import io.keelmq.client.internal.route.TopicQueue;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;

/** Loads and stores a consumer's offsets, on the brokers or locally. Calls block. */
public interface OffsetStore {
    /** Returns the offsets in the order of the queues. */
    List<OptionalLong> load(List<TopicQueue> queues) throws IOException;

    void store(Map<TopicQueue, Long> offsets) throws IOException;

    /**
     * Returns whether offsets may have been lost, in which case a topic without offsets is not necessarily new to the
     * consumer.
     */
    default boolean mayHaveLostOffsets() {
        return false;
    }
}
