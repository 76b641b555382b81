package io.keelmq.client;

import java.util.OptionalLong;

/**
 * Describes a consumer group's progress in one queue: the queue's offset range, the committed offset and the lag.
 * Immutable.
 */
public interface QueueProgress {
    /** Returns the queue. */
    QueueId queue();

    /** Returns the lowest offset that can still be read. */
    long startOffset();

    /** Returns the offset that the next stored message will get. */
    long endOffset();

    /** Returns the next offset that the group will read; empty if it has never committed one. */
    OptionalLong committedOffset();

    /** Returns how many messages the group has yet to read, including those that its filter will drop. */
    long lag();
}
