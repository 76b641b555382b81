package io.keelmq.store.internal.state;

/**
 * A change of the broker's state. Applying one again does no harm, so a snapshot is nothing more than the changes that
 * would set up the present state.
 */
public sealed interface StateChange {
    record PutTopic(TopicConfig topic) implements StateChange {}

    /** Takes the topic's queues and all offsets in them along. */
    record DeleteTopic(String topic) implements StateChange {}

    record PutGroup(GroupConfig group) implements StateChange {}

    record DeleteGroup(String group, boolean withOffsets) implements StateChange {}

    record PutOffset(OffsetKey key, long offset) implements StateChange {}

    record DeleteOffset(OffsetKey key) implements StateChange {}

    /** No offset before {@code minOffset} is read again, and none before {@code next} is given out again. */
    record QueueBounds(QueueKey queue, long minOffset, long next) implements StateChange {}

    /** The files before this position may go. A snapshot lies between that position and this change. */
    record ExpireLog(long position) implements StateChange {}

    /** What waited under this ticket is over without a delivery: rolled back, recalled or acknowledged. */
    record Settle(long pendingId) implements StateChange {}

    /** Void unless the offset stands at {@code from}, so that it cannot pass over what a lost record had leased. */
    record AdvanceOffset(OffsetKey key, long from, long to) implements StateChange {}

    /** What has waited for this topic since before this position was meant for one that has been deleted. */
    record Tombstone(String topic, long position) implements StateChange {}

    /** One that holds nothing ends the lease. */
    record PutOrderedLease(OffsetKey key, OrderedLease lease) implements StateChange {}

    /** Forbids or allows a group to consume a topic. A ban ends with its group, and outlasts the topic. */
    record PutTopicBan(String group, String topic, boolean banned) implements StateChange {}

    record PutRequestMode(RequestMode mode) implements StateChange {}

    /** An entry in the name service's table of values. An empty value deletes it. */
    record PutValue(ValueKey key, String value) implements StateChange {}

    /**
     * A broker setting that an operator has changed at run time.
     *
     * @param value empty to remove the setting
     * @param id tells this change from other changes of the same key, also when a snapshot repeats it
     * @param fileValue what the settings file said at the time; empty if it lacked the key
     */
    record PutSetting(String key, String value, long id, String fileValue) implements StateChange {}

    /** Who consumes a queue in order; empty for nobody. Only a replicated group records it, for its next leader. */
    record PutLock(OffsetKey key, String clientId) implements StateChange {}

    /** {@link ResetFence#NONE} ends the hold. */
    record PutResetFence(OffsetKey key, ResetFence fence) implements StateChange {}

    /** Records a check-back without storing the half message again. */
    record PutTransactionCheck(long pendingId, TransactionCheck check) implements StateChange {}

    /** The record at this position has an earlier store time than the one before it. */
    record ClockJump(long position) implements StateChange {}

    /** This many of the bytes just before the position are copies: of pending records by retention, or of messages whose lease expired. */
    record Copied(long position, long bytes) implements StateChange {}
}
