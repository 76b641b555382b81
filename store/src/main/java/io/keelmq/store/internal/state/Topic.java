package io.keelmq.store.internal.state;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.function.Predicate;

/** A live handle on a topic: it follows updates, and may be kept until {@link #isDeleted}. Any thread. */
public final class Topic {
    private final byte[] encodedName;
    private final Predicate<TopicConfig> waitsForFlush;
    private volatile TopicConfig config;
    private volatile boolean sync;
    private volatile long timeToLiveMillis;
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
        config = value;
    }

    /** 0 for none. */
    public long timeToLiveMillis() {
        return timeToLiveMillis;
    }

    public String name() {
        return config.name();
    }

    /** The name as records hold it. Not to be changed. */
    public byte[] encodedName() {
        return encodedName;
    }

    public TopicConfig config() {
        return config;
    }

    /** Whether its messages are answered, and visible, only after the force. */
    public boolean isSync() {
        return sync;
    }

    public boolean isDeleted() {
        return deleted;
    }

    /** Called with the log held, so that no message follows the record that deletes the topic. */
    public void markDeleted() {
        deleted = true;
    }
}
