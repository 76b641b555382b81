package io.keelmq.store.internal.config;

/** When a send is acknowledged. */
public enum FlushMode {
    /** After the force. Consumers see the message no earlier. */
    SYNC_FLUSH,
    /** Once the bytes are in the page cache. */
    ASYNC_FLUSH
}
