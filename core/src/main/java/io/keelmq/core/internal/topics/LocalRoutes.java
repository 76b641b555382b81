package io.keelmq.core.internal.topics;

import io.keelmq.core.internal.session.Principal;
import io.keelmq.store.internal.metadata.MetadataStore;
import io.keelmq.store.internal.state.TopicConfig;
import io.keelmq.store.internal.state.ValueKey;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Shows the name service this broker's topics, from which it builds routes and registrations. It checks no permission,
 * because a route also covers other brokers; the name service asks the {@link Principal} itself. Thread-safe.
 */
public final class LocalRoutes {
    /** The key-value namespace in which RocketMQ's tools store the queues of ordered topics. */
    public static final String ORDERED_TOPICS = "ORDER_TOPIC_CONFIG";

    /** One topic's queues on this broker. {@code perm} is the topic's, less what the broker does not allow. */
    public static final class Route {
        private final TopicConfig topic;
        private final int perm;

        private Route(TopicConfig topic, int perm) {
            this.topic = topic;
            this.perm = perm;
        }

        public String topic() {
            return topic.name();
        }

        public int readQueues() {
            return topic.readQueues();
        }

        public int writeQueues() {
            return topic.writeQueues();
        }

        public int perm() {
            return perm;
        }

        public int sysFlag() {
            return topic.sysFlag();
        }

        /** False also for a topic that was deleted and created again, because name servers have dropped its route. */
        @SuppressWarnings("ReferenceEquality")
        public boolean isUnchangedSince(@Nullable Route earlier) {
            return earlier != null && topic == earlier.topic && perm == earlier.perm;
        }
    }

    private final TopicRegistry topics;
    private final MetadataStore metadata;
    private final Supplier<CompletableFuture<Void>> dispatched;

    public LocalRoutes(TopicRegistry topics, MetadataStore metadata, Supplier<CompletableFuture<Void>> dispatched) {
        this.topics = topics;
        this.metadata = metadata;
        this.dispatched = dispatched;
    }

    /** Grows whenever a route may have changed. */
    public long version() {
        return topics.version();
    }

    public @Nullable Route find(String topic) {
        TopicConfig config = topics.find(topic);
        return config == null ? null : routeOf(config);
    }

    public Route require(String topic) {
        return routeOf(topics.require(topic));
    }

    public List<Route> all() {
        return topics.all().stream().map(this::routeOf).toList();
    }

    private Route routeOf(TopicConfig topic) {
        return new Route(topic, topics.permissionOf(topic));
    }

    public boolean isSystem(String topic) {
        return topics.isSystem(topic);
    }

    /** The list of queues that an operator has stored for an ordered topic, or null. */
    public @Nullable String orderedQueuesOf(String topic) {
        return metadata.values().get(new ValueKey(ORDERED_TOPICS, topic));
    }

    /** On a follower, completes when the topics reflect all that its log holds. */
    public CompletableFuture<Void> catchUp() {
        return dispatched.get();
    }
}
