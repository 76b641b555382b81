package io.keelmq.client.internal.consume;

import io.keelmq.client.internal.route.TopicQueue;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;

/** Where a consumer's offsets are kept. Calls block. */
public interface OffsetStore {
    /** In the order of the queues. */
    List<OptionalLong> load(List<TopicQueue> queues) throws IOException;

    void store(Map<TopicQueue, Long> offsets) throws IOException;

    /** Whether offsets may have been lost, so that a topic without any need not be new to the consumer. */
    default boolean mayHaveLostOffsets() {
        return false;
    }
}
