package io.keelmq.store.internal.config;

import java.time.Duration;

/**
 * Holds the settings for flushing the CommitLog.
 *
 * @param mode the default for topics without a flush mode of their own
 * @param interval the longest that written bytes wait for a flush to begin
 * @param maxUnflushedBytes no send is acknowledged while more than this is unflushed
 */
public record FlushPolicy(FlushMode mode, Duration interval, long maxUnflushedBytes) {
    public static final FlushPolicy DEFAULT = new FlushPolicy(FlushMode.SYNC_FLUSH, Duration.ofMillis(500), 512L << 20);

    public FlushPolicy withMode(FlushMode newMode) {
        return new FlushPolicy(newMode, interval, maxUnflushedBytes);
    }
}
