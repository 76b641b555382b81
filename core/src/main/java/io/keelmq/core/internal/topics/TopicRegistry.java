package io.keelmq.core.internal.topics;

import io.keelmq.core.internal.error.BrokerException;
import io.keelmq.core.internal.error.Status;
import io.keelmq.core.internal.metadata.MetadataQuota;
import io.keelmq.core.internal.metadata.MetadataWriter;
import io.keelmq.core.internal.session.NameRule;
import io.keelmq.message.internal.Names;
import io.keelmq.store.internal.metadata.MetadataStore;
import io.keelmq.store.internal.state.Topic;
import io.keelmq.store.internal.state.TopicConfig;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Looks up the broker's topics, checks what their settings allow, and creates topics for sends. A built-in topic wins
 * over a stored one of the same name. Thread-safe.
 */
public final class TopicRegistry {
    private final MetadataStore metadata;
    private final MetadataWriter writer;
    private final BuiltInTopics builtIn;
    private volatile boolean autoCreate;
    private volatile int brokerPermission;

    private final MetadataQuota quota;
    private final AtomicLong liveChanges = new AtomicLong();

    public TopicRegistry(
            MetadataStore metadata,
            MetadataWriter writer,
            BuiltInTopics builtIn,
            boolean autoCreate,
            int brokerPermission,
            MetadataQuota quota) {
        this.quota = quota;
        this.metadata = metadata;
        this.writer = writer;
        this.builtIn = builtIn;
        this.autoCreate = autoCreate;
        this.brokerPermission = brokerPermission;
    }

    public void setAutoCreate(boolean value) {
        autoCreate = value;
        builtIn.offerTemplate(value);
        liveChanges.incrementAndGet();
    }

    public void setBrokerPermission(int value) {
        brokerPermission = value;
        liveChanges.incrementAndGet();
    }

    /** Grows whenever a route may have changed. */
    public long version() {
        return metadata.version() + liveChanges.get();
    }

    /** Whether the broker created the topic for its own purposes, such as retries and dead letters. */
    public boolean isSystem(String name) {
        return builtIn.find(name) != null || Names.isSystemTopic(name);
    }

    public @Nullable TopicConfig find(String name) {
        TopicConfig config = builtIn.find(name);
        if (config != null
                || name.equals(BuiltInTopics.TEMPLATE_TOPIC)) { // a stored template must not turn auto-creation on
            return config;
        }
        Topic topic = metadata.topic(name);
        return topic == null ? null : topic.config();
    }

    public TopicConfig require(String name) {
        TopicConfig config = find(name);
        if (config == null) {
            throw noSuchTopic(name, "");
        }
        return config;
    }

    /** Sorted by name. */
    public Collection<TopicConfig> all() {
        Map<String, TopicConfig> all = new TreeMap<>();
        metadata.topics().forEach(topic -> all.put(topic.name(), topic));
        all.remove(BuiltInTopics.TEMPLATE_TOPIC);
        builtIn.all().forEach(topic -> all.put(topic.name(), topic));
        return all.values();
    }

    /** What the topic allows, less what the broker does not. */
    int permissionOf(TopicConfig topic) {
        return topic.perm() & (brokerPermission | ~(TopicConfig.PERM_READ | TopicConfig.PERM_WRITE));
    }

    /** The queues beyond {@code readQueueNums} that hold messages: write-only ones, and those left behind by a shrunk topic. */
    public List<Integer> unlistedQueues(TopicConfig topic) {
        return metadata.unlistedQueues(topic);
    }

    /** The read queues and the unlisted ones: all in which a group can lag. */
    public IntStream queuesToConsume(TopicConfig topic) {
        return IntStream.concat(
                IntStream.range(0, topic.readQueues()),
                unlistedQueues(topic).stream().mapToInt(Integer::intValue));
    }

    /** One more than the highest queue that is configured or holds messages. */
    public int queueCount(TopicConfig topic) {
        return unlistedQueues(topic).stream().mapToInt(id -> id + 1).reduce(topic.queues(), Math::max);
    }

    /**
     * Checks the queue of an offset. A group may also have one in a queue that has since been removed from the topic.
     */
    public void requireQueue(TopicConfig topic, int queueId) {
        if (queueId < 0 || (queueId >= topic.queues() && !metadata.wasUsed(topic.name(), queueId))) {
            throw noSuchQueue(topic.name(), queueId, topic.queues());
        }
    }

    /** Returns the topic if this queue may be pulled. Tools also read queues that routes do not show. */
    public TopicConfig requireReadable(String name, int queueId) {
        TopicConfig topic = require(name);
        if ((permissionOf(topic) & TopicConfig.PERM_READ) == 0) {
            throw new BrokerException(
                    Status.FORBIDDEN,
                    "the topic %s cannot be read: its perm is %d and brokerPermission is %d"
                            .formatted(name, topic.perm(), brokerPermission));
        }
        if (queueId < 0 || (queueId >= topic.readQueues() && !metadata.wasUsed(name, queueId))) {
            throw noSuchQueue(name, queueId, topic.readQueues());
        }
        return topic;
    }

    public void requireWritable() {
        if ((brokerPermission & TopicConfig.PERM_WRITE) == 0) {
            throw new BrokerException(
                    Status.FORBIDDEN, "the broker is read-only: brokerPermission is " + brokerPermission);
        }
    }

    /** Null if the topic must be created first. */
    public @Nullable SendTarget sendTarget(String name, NameRule rule) {
        checkName(name, rule);
        if (BuiltInTopics.isReserved(name)) {
            throw new BrokerException(
                    Status.FORBIDDEN, "the topic " + name + " is the broker's own and takes no sends");
        }
        Topic topic = metadata.topic(name);
        return topic == null ? null : new SendTarget(topic, builtIn.find(name));
    }

    /**
     * The config that a send would create for a topic that is not stored. A built-in topic is stored with its first
     * message.
     */
    public TopicConfig configForSend(String name, String templateName, int queues) {
        TopicConfig config = builtIn.find(name);
        if (config != null) {
            return config;
        }
        if (!autoCreate) {
            throw noSuchTopic(name, ", and autoCreateTopicEnable is false");
        }
        TopicConfig template = find(templateName);
        if (template == null
                || (template.perm() & TopicConfig.PERM_INHERIT) == 0
                || Math.min(queues, template.writeQueues()) < 1) {
            throw noSuchTopic(name, ", and the send names no template topic or no queues to create it with");
        }
        return TopicConfig.of(name, Math.min(queues, template.writeQueues()));
    }

    /** The config that a send would create from the default template. Throws if a send could not create it. */
    TopicConfig configToCreate(String name, int queues, NameRule rule) {
        checkChangeable(name, rule);
        requireWritable();
        TopicConfig config = configForSend(name, BuiltInTopics.TEMPLATE_TOPIC, queues);
        quota.requireRoomFor(config);
        return config;
    }

    /** The system topic for delayed and half messages. Null until the first such message. */
    public @Nullable Topic pendingTopic() {
        return metadata.topic(Names.PENDING_TOPIC);
    }

    public CompletableFuture<Void> createIfAbsent(TopicConfig config) {
        return writer.submit(() -> {
            boolean brokersOwn = builtIn.find(config.name()) != null || Names.isInternalTopic(config.name());
            if (!brokersOwn && metadata.topic(config.name()) == null) {
                quota.requireRoomFor(config);
            }
            metadata.createTopicIfAbsent(config);
        });
    }

    /** Refuses the names that administrators may not create or delete. */
    void checkChangeable(String name, NameRule rule) {
        checkName(name, rule);
        if (builtIn.find(name) != null || BuiltInTopics.isReserved(name)) {
            throw notChangeable(name);
        }
    }

    static BrokerException notChangeable(String name) {
        return new BrokerException(
                Status.INVALID_ARGUMENT,
                "the topic " + (NameRule.isPrintable(name) ? name + " " : "")
                        + "is the broker's own and cannot be changed");
    }

    /** An existing topic passes under any rule, because a client of another protocol may have created it. */
    private void checkName(String name, NameRule rule) {
        if (metadata.topic(name) == null) {
            rule.topicProblem(name).ifPresent(problem -> {
                throw new BrokerException(Status.INVALID_ARGUMENT, problem);
            });
        }
    }

    private static BrokerException noSuchTopic(String name, String more) {
        String missing = "the topic " + (NameRule.isPrintable(name) ? name + " " : "") + "does not exist" + more;
        return new BrokerException(
                Status.NO_SUCH_TOPIC, NameRule.ANY.topicProblem(name).orElse(missing));
    }

    public static BrokerException noSuchQueue(String topic, int queueId, int queues) {
        return new BrokerException(
                Status.INVALID_ARGUMENT,
                "the topic %s has no queue %d; it has %d, counted from 0".formatted(topic, queueId, queues));
    }
}
