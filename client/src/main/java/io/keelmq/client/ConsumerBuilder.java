package io.keelmq.client;

import io.keelmq.client.internal.consume.ConsumerSettings;
import io.keelmq.client.internal.consume.MessageFilter;
import io.keelmq.client.internal.consume.PrefetchLimit;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;

/**
 * What push and pull consumers are told. One thread.
 *
 * @param <B> the kind of builder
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

    /** Adds a topic, with all its messages. It need not exist yet. The members of a group should subscribe alike. */
    public B subscribe(String topic) {
        return subscribe(topic, Filter.all());
    }

    /** Adds a topic, with the messages that pass a filter. */
    public B subscribe(String topic, Filter filter) {
        if (filters.putIfAbsent(Preconditions.topic(topic), filter.toInternal()) != null) {
            throw new IllegalArgumentException("topic " + topic + " is subscribed already; give it one filter");
        }
        return self();
    }

    /**
     * Where a group begins that has no offsets in a topic; it is stored before the consumer has started. Under
     * {@link StartPosition#latest}, topics and queues that are created later are read from their beginning. Default: the
     * earliest.
     */
    public B startFrom(StartPosition value) {
        start = Objects.requireNonNull(value);
        return self();
    }

    /**
     * How much is fetched ahead, for all queues together. Each queue may hold one message beyond its share of the bytes.
     * Default: 16,384 messages and 32 MiB.
     */
    public B maxPrefetch(int messages, long bytes) {
        prefetchMessages = (int) Preconditions.range("the prefetched messages", messages, 1, Integer.MAX_VALUE);
        prefetchBytes = Preconditions.range("the prefetched bytes", bytes, 1, Long.MAX_VALUE);
        return self();
    }

    /**
     * How long a queue that goes to another member is kept for work in progress. What is unfinished by then is
     * delivered again. Default: 30 s.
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
