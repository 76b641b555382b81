package io.keelmq.store.internal.state;

/**
 * A change of the broker's state. Applying one again does no harm, so a snapshot is nothing more than the changes that
 * would set up the present state.
 */
public sealed interface Change {
    record PutTopic(TopicConfig topic) implements Change {}

    /** Takes the topic's queues and all offsets in them along. */
    record DeleteTopic(String topic) implements Change {}

    record PutGroup(GroupConfig group) implements Change {}

    record DeleteGroup(String group, boolean withOffsets) implements Change {}

    record PutOffset(OffsetKey key, long offset) implements Change {}

    record DeleteOffset(OffsetKey key) implements Change {}

    /** No offset before {@code lowest} is read again, and none before {@code next} is given out again. */
    record QueueBounds(QueueKey queue, long lowest, long next) implements Change {}

    /** The files before this position may go. A snapshot lies between that position and this change. */
    record ExpireLog(long position) implements Change {}
}
