package io.keelmq.store.internal.config;

/** Selects whether a send is acknowledged before or after the fsync. */
public enum FlushMode {
    /** After the fsync. Consumers see the message no earlier. */
    SYNC_FLUSH,
    /** Once the bytes are in the page cache. */
    ASYNC_FLUSH
}
