package io.keelmq.client;

import java.util.Map;

/** A topic as one broker has it. Immutable. */
public interface TopicInfo {
    /** The topic's name. */
    String name();

    /** The broker's name. */
    String broker();

    /** How many queues consumers read. */
    int readQueues();

    /** How many queues producers write. */
    int writeQueues();

    /** Whether consumers may read it. */
    boolean isReadable();

    /** Whether producers may write to it. */
    boolean isWritable();

    /** Whether the broker made it for its own purposes, retries and dead letters among them. */
    boolean isSystem();

    /** See {@link TopicSpec#attribute}. */
    Map<String, String> attributes();
}
