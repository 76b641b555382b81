package io.keelmq.broker.internal.security;

import io.keelmq.store.internal.metadata.ConsumerOffsets;
import io.keelmq.store.internal.metadata.Metadata;
import io.keelmq.store.internal.state.Topic;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Who uses a retry topic. Its name is ambiguous: {@code %RETRY%a_b} holds the retries of the group {@code a_b}, and also what
 * the group {@code a} has popped from the topic {@code b}. Any thread.
 */
final class RetryClaims {
    private record Store(Metadata metadata, ConsumerOffsets offsets) {}

    private volatile @Nullable Store store;

    void use(Metadata metadata, ConsumerOffsets offsets) {
        store = new Store(metadata, offsets);
    }

    boolean isGroup(String name) {
        return Objects.requireNonNull(store).metadata().group(name) != null;
    }

    boolean reads(String group, String topicName) {
        Store open = Objects.requireNonNull(store);
        Topic topic = open.metadata().topic(topicName);
        return topic != null
                && isGroup(group)
                && IntStream.range(0, topic.config().queues())
                        .anyMatch(queue -> open.offsets()
                                .committed(group, topicName, queue)
                                .isPresent());
    }
}
