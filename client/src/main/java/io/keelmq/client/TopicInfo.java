package io.keelmq.client;

import java.util.Map;

/** Describes a topic's settings on one broker. Immutable. */
public interface TopicInfo {
    /** Returns the topic's name. */
    String name();

    /** Returns the broker's name. */
    String broker();

    /** Returns how many queues consumers read. */
    int readQueues();

    /** Returns how many queues producers write. */
    int writeQueues();

    /** Returns whether consumers may read the topic. */
    boolean isReadable();

    /** Returns whether producers may write to the topic. */
    boolean isWritable();

    /** Returns whether the broker created the topic for its own use, such as for retries or dead letters. */
    boolean isSystem();

    /** See {@link TopicSpec#attribute}. */
    Map<String, String> attributes();
}
