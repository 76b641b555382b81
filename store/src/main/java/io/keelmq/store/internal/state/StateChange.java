package io.keelmq.store.internal.state;

import java.util.List;

/**
 * Describes one change of the broker's state, as stored in a CommitLog control record. Applying a change twice is
 * harmless, so a snapshot is simply the list of changes that rebuild the current state.
 */
public sealed interface StateChange {
    record PutTopic(TopicConfig topic) implements StateChange {}

    /** Also deletes the topic's queues and consumer offsets. */
    record DeleteTopic(String topic) implements StateChange {}

    record PutGroup(GroupConfig group) implements StateChange {}

    record DeleteGroup(String group, boolean withOffsets) implements StateChange {}

    record PutOffset(OffsetKey key, long offset) implements StateChange {}

    record DeleteOffset(OffsetKey key) implements StateChange {}

    /** Makes the offsets before {@code minOffset} unreadable, and reserves those before {@code next}. */
    record QueueBounds(QueueKey queue, long minOffset, long next) implements StateChange {}

    /** Allows the files before this position to be deleted. A snapshot lies between that position and this change. */
    record ExpireLog(long position) implements StateChange {}

    /** Ends a pending record without delivering it, as for a rollback, a recall or an acknowledgement. */
    record Settle(long pendingId) implements StateChange {}

    /** Applies only if the offset equals {@code from}, so that it cannot skip messages whose lease record was lost. */
    record AdvanceOffset(OffsetKey key, long from, long to) implements StateChange {}

    /** A shared pop: moves the group's offset past some messages and leases them. If the advance does not apply, neither do the leases. */
    record StartLeases(AdvanceOffset advance, List<LeaseBlock> blocks) implements StateChange {}

    /** Replaces the lease of one message, if it has one. */
    record ExtendLease(OffsetKey key, LeaseBlock replacement) implements StateChange {}

    /** Ends the leases of the messages in a {@link LeaseBlock}'s bitmap. */
    record EndLeases(OffsetKey key, long firstOffset, long offsets) implements StateChange {}

    /** Restores leases from a snapshot. */
    record PutLeases(OffsetKey key, LeaseBlock block) implements StateChange {}

    /** Records that a topic was deleted at this position, so that older pending records for it are dropped. */
    record Tombstone(String topic, long position) implements StateChange {}

    /** A lease without messages ends the lease. */
    record PutOrderedLease(OffsetKey key, OrderedLease lease) implements StateChange {}

    /** Forbids or allows a group to consume a topic. A ban is deleted with its group, but not with its topic. */
    record PutTopicBan(String group, String topic, boolean banned) implements StateChange {}

    record PutRequestMode(RequestMode mode) implements StateChange {}

    /** Sets an entry in the name service's key-value table. An empty value deletes it. */
    record PutValue(ValueKey key, String value) implements StateChange {}

    /**
     * A broker setting that an operator has changed at run time.
     *
     * @param value empty to remove the setting
     * @param id tells this change from other changes of the same key, also when a snapshot repeats it
     * @param fileValue what the settings file said at the time; empty if it lacked the key
     */
    record PutSetting(String key, String value, long id, String fileValue) implements StateChange {}

    /**
     * Sets the client that consumes a queue in order, or none if empty. Only a replica set records it, for its next
     * leader.
     */
    record PutLock(OffsetKey key, String clientId) implements StateChange {}

    /** {@link ResetFence#NONE} releases the fence. */
    record PutResetFence(OffsetKey key, ResetFence fence) implements StateChange {}

    /** Records a transaction check without storing the half message again. */
    record PutTransactionCheck(long pendingId, TransactionCheck check) implements StateChange {}

    /** The record at this position has an earlier store time than the one before it. */
    record ClockJump(long position) implements StateChange {}

    /** This many of the bytes just before the position are copies: of pending records by retention, or of messages whose lease expired. */
    record Copied(long position, long bytes) implements StateChange {}
}
