package io.keelmq.store.internal;

/**
 * Lists the kinds of background work in a store. Its threads run them; tests and offline tools call {@link
 * MessageStore#step} instead.
 */
public enum StoreTask {
    FLUSH,
    DISPATCH,
    WRITE_OFFSETS,
    /** Checks the free space, and creates the next log file. */
    WATCH_DISK,
    CHECKPOINT,
    EXPIRE,
    /** Deletes one expired log file. */
    DELETE_FILE,
    REPAIR,
    /** Imports RocketMQ's pending messages, and handles the pending records that are due. */
    FIRE_TIMERS
}
