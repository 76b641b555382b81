package io.keelmq.client;

import io.keelmq.client.internal.consume.ConsumerSettings;
import io.keelmq.client.internal.consume.MessageFilter;
import io.keelmq.client.internal.consume.PrefetchLimit;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;

/**
 * Holds the settings that push and pull consumers share: subscriptions, start position and prefetching. Not
 * thread-safe.
 *
 * @param <B> the concrete builder
 */
public abstract class ConsumerBuilder<B extends ConsumerBuilder<B>> extends ClientBuilder<B> {
    private final String group;
    private final Map<String, MessageFilter> filters = new LinkedHashMap<>();
    private StartPosition start = StartPosition.earliest();
    private int prefetchMessages = 16_384;
    private long prefetchBytes = 32 << 20;
    private Duration drainTimeout = Duration.ofSeconds(30);

    ConsumerBuilder(String nameService, String group) {
        super(nameService);
        this.group = Preconditions.group(group);
    }

    /**
     * Subscribes to all messages of a topic, which need not exist yet. The members of a group should have the same
     * subscriptions.
     */
    public B subscribe(String topic) {
        return subscribe(topic, Filter.all());
    }

    /** Subscribes to the messages of a topic that match a filter. */
    public B subscribe(String topic, Filter filter) {
        if (filters.putIfAbsent(Preconditions.topic(topic), filter.toInternal()) != null) {
            throw new IllegalArgumentException("topic " + topic + " is already subscribed; give it one filter");
        }
        return self();
    }

    /**
     * Sets where a group starts in a topic in which it has no offsets. The position is stored before the consumer has
     * started. Even with {@link StartPosition#latest}, topics and queues that are created later are read from their
     * beginning. Default: earliest.
     */
    public B startFrom(StartPosition value) {
        start = Objects.requireNonNull(value);
        return self();
    }

    /**
     * Limits how much is prefetched for all queues together. Each queue may exceed its share of the bytes by one
     * message. Default: 16,384 messages and 32 MiB.
     */
    public B maxPrefetch(int messages, long bytes) {
        prefetchMessages = (int) Preconditions.range("the prefetched messages", messages, 1, Integer.MAX_VALUE);
        prefetchBytes = Preconditions.range("the prefetched bytes", bytes, 1, Long.MAX_VALUE);
        return self();
    }

    /**
     * Sets how long a rebalance waits for messages in progress before their queue moves to another member. Messages
     * that are unfinished by then are delivered again. Default: 30 s.
     */
    public B drainTimeout(Duration value) {
        drainTimeout = Preconditions.notNegative("the drain timeout", value);
        return self();
    }

    final ConsumerSettings settings() {
        return new ConsumerSettings(
                group,
                Map.copyOf(filters),
                start.time(),
                new PrefetchLimit(prefetchMessages, prefetchBytes),
                drainTimeout);
    }
}
