package io.keelmq.store.internal.state;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.function.Predicate;

/**
 * Gives fast access to a topic's current settings. It follows updates, so callers may cache it until {@link
 * #isDeleted}. Thread-safe.
 */
public final class Topic {
    private final byte[] encodedName;
    private final Predicate<TopicConfig> waitsForFlush;
    private volatile TopicConfig config;
    private volatile boolean sync;
    private volatile long timeToLiveMillis;
    private volatile long dedupWindowMillis;
    private volatile boolean deleted;

    Topic(TopicConfig config, Predicate<TopicConfig> waitsForFlush) {
        this.encodedName = config.name().getBytes(UTF_8);
        this.waitsForFlush = waitsForFlush;
        this.config = config;
        update(config);
    }

    void update(TopicConfig value) {
        sync = waitsForFlush.test(value);
        timeToLiveMillis = value.timeToLive().toMillis();
        dedupWindowMillis = value.dedupWindow().toMillis();
        config = value;
    }

    /** Returns the topic's time to live in milliseconds, or 0 for none. */
    public long timeToLiveMillis() {
        return timeToLiveMillis;
    }

    /** Returns the topic's de-duplication window in milliseconds, or 0 for none. */
    public long dedupWindowMillis() {
        return dedupWindowMillis;
    }

    public String name() {
        return config.name();
    }

    /** Returns the name as records hold it. The caller must not change the array. */
    public byte[] encodedName() {
        return encodedName;
    }

    public TopicConfig config() {
        return config;
    }

    /** Returns whether its messages are acknowledged, and visible, only after the flush. */
    public boolean isSync() {
        return sync;
    }

    public boolean isDeleted() {
        return deleted;
    }

    /** Called under the appender's lock, so that no message follows the record that deletes the topic. */
    public void markDeleted() {
        deleted = true;
    }
}
