package io.keelmq.client;

import io.keelmq.client.internal.send.SendClient;
import io.keelmq.common.internal.model.KeyQueues;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;

/** Specifies the settings with which to create or update a topic. Immutable: each setter returns a changed copy. */
public final class TopicSpec {
    /** How many queues a new topic gets on each broker if {@link #queues(int)} is not called. */
    public static final int DEFAULT_QUEUES = SendClient.NEW_TOPIC_QUEUES;

    /** The attribute that overrides the broker's flush mode: {@code SYNC_FLUSH} or {@code ASYNC_FLUSH}. KeelMQ only. */
    public static final String FLUSH_MODE = "flush.disk.type";

    /** The attribute that expires the topic's messages after fewer hours than the broker's retention. */
    public static final String RETENTION_HOURS = "reserve.time";

    /** The attribute that sets for how many seconds a repeated message id is stored only once. KeelMQ only. */
    public static final String DEDUP_WINDOW_SECONDS = "dedup.window.seconds";

    /** The attribute that sets after how many seconds a message is no longer delivered. KeelMQ only. */
    public static final String TTL_SECONDS = "ttl.seconds";

    /** The attribute that, if {@code true}, turns expired messages into dead letters. KeelMQ only. */
    public static final String TTL_DEAD_LETTER = "ttl.dead.letter";

    /** The attribute that lists the queues over which ordering keys are hashed. Remove it to rehash the keys. KeelMQ only. */
    public static final String ORDERING_QUEUES = KeyQueues.ATTRIBUTE;

    private final String name;
    private final Optional<String> broker;
    private final OptionalInt queues;
    private final Map<String, String> attributes;

    private TopicSpec(String name, Optional<String> broker, OptionalInt queues, Map<String, String> attributes) {
        this.name = name;
        this.broker = broker;
        this.queues = queues;
        this.attributes = attributes;
    }

    /** Returns a spec with no settings. A topic created from it gets 4 queues and the broker's defaults. */
    public static TopicSpec of(String name) {
        return new TopicSpec(Preconditions.topic(name), Optional.empty(), OptionalInt.empty(), Map.of());
    }

    /** Sets the number of queues on each broker. Consumers no longer read the messages in queues that this removes. */
    public TopicSpec queues(int count) {
        return new TopicSpec(
                name, broker, OptionalInt.of((int) Preconditions.range("the queues", count, 1, 1 << 17)), attributes);
    }

    /** Returns the number of queues; empty if it is not set. */
    public OptionalInt queues() {
        return queues;
    }

    /**
     * Sets an attribute, or removes it if the value is empty. This class's constants name the attributes that KeelMQ
     * supports.
     */
    public TopicSpec attribute(String key, String value) {
        if (key.isEmpty() || (key + value).chars().anyMatch(c -> c == ',' || c == '=')) {
            throw new IllegalArgumentException("an attribute needs a key, and cannot contain , or =");
        }
        Map<String, String> changed = new HashMap<>(attributes);
        changed.put(key, value);
        return new TopicSpec(name, broker, queues, Map.copyOf(changed));
    }

    /** Returns the attributes that are set. */
    public Map<String, String> attributes() {
        return attributes;
    }

    /** Returns the topic's name. */
    public String name() {
        return name;
    }

    /** Limits the creation or update to the broker with this name. By default it applies to every broker. */
    public TopicSpec broker(String brokerName) {
        return new TopicSpec(name, Optional.of(brokerName), queues, attributes);
    }

    /** Returns the only broker that this applies to; empty for every broker. */
    public Optional<String> broker() {
        return broker;
    }

    /** Returns whether the topic already has the queue count and the attributes that are set here. */
    public boolean matches(TopicInfo topic) {
        return queues.stream().allMatch(count -> count == topic.readQueues() && count == topic.writeQueues())
                && attributes.entrySet().stream()
                        .allMatch(wanted ->
                                wanted.getValue().equals(topic.attributes().getOrDefault(wanted.getKey(), "")));
    }

    boolean appliesTo(TopicInfo topic) {
        return broker.isEmpty() || broker.get().equals(topic.broker());
    }
}
