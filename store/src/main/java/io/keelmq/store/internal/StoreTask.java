package io.keelmq.store.internal;

/** The store's background work. Its threads do each in turn; tests and offline tools step through them by hand. */
public enum StoreTask {
    FLUSH,
    DISPATCH,
    WRITE_OFFSETS,
    /** Looks at the free space, and prepares the next log file. */
    WATCH_DISK,
    CHECKPOINT,
    EXPIRE,
    /** Deletes one expired log file. */
    DELETE_FILE,
    REPAIR,
    /** Takes over what waited under RocketMQ, and acts on what is due. */
    FIRE_TIMERS
}
