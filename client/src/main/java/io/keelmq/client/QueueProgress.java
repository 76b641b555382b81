package io.keelmq.client;

import java.util.OptionalLong;

/** A queue's bounds, and a group's place in it. Immutable. */
public interface QueueProgress {
    /** Which queue. */
    QueueId queue();

    /** The lowest offset that can still be read. */
    long startOffset();

    /** The offset that the next message will get. */
    long endOffset();

    /** The next offset that the group is to read; empty if it has never committed one. */
    OptionalLong committedOffset();

    /** How many messages the group has before it, those that its filter will drop included. */
    long lag();
}
