package io.keelmq.client;

import io.keelmq.client.internal.Checks;
import java.util.HashMap;
import java.util.Map;
import java.util.OptionalInt;

/** Settings that a topic is to have. Immutable: each method returns a changed copy. */
public final class TopicSpec {
    private final String name;
    private final OptionalInt queues;
    private final Map<String, String> attributes;

    private TopicSpec(String name, OptionalInt queues, Map<String, String> attributes) {
        this.name = name;
        this.queues = queues;
        this.attributes = attributes;
    }

    /** Names no setting: a new topic gets 4 queues and the broker's defaults. */
    public static TopicSpec of(String name) {
        return new TopicSpec(Checks.topic(name), OptionalInt.empty(), Map.of());
    }

    /** How many queues it has on each broker. Messages in queues that are taken away cannot be read. */
    public TopicSpec queues(int count) {
        return new TopicSpec(name, OptionalInt.of((int) Checks.range("the queues", count, 1, 1 << 17)), attributes);
    }

    /** Empty unless it was named. */
    public OptionalInt queues() {
        return queues;
    }

    /**
     * Sets an attribute, or removes it if the value is empty. KeelMQ knows {@code flush.disk.type},
     * {@code reserve.time}, {@code dedup.window.seconds}, {@code ttl.seconds}, {@code ttl.dead.letter} and
     * {@code ordering.queues}.
     */
    public TopicSpec attribute(String key, String value) {
        if (key.isEmpty() || (key + value).chars().anyMatch(c -> c == ',' || c == '=')) {
            throw new IllegalArgumentException("an attribute needs a key, and cannot contain , or =");
        }
        Map<String, String> changed = new HashMap<>(attributes);
        changed.put(key, value);
        return new TopicSpec(name, queues, Map.copyOf(changed));
    }

    /** Those that were named. */
    public Map<String, String> attributes() {
        return attributes;
    }

    /** The topic's name. */
    public String name() {
        return name;
    }
}
