package io.keelmq.store.internal.config;

import java.time.Duration;

/**
 * When the log is forced.
 *
 * @param mode for topics that do not say otherwise
 * @param interval the longest that written bytes wait for a force to begin
 * @param maxUnflushedBytes no send is acknowledged further than this ahead of the forced end
 */
public record FlushPolicy(FlushMode mode, Duration interval, long maxUnflushedBytes) {
    public static final FlushPolicy DEFAULT = new FlushPolicy(FlushMode.SYNC_FLUSH, Duration.ofMillis(500), 512L << 20);

    public FlushPolicy withMode(FlushMode newMode) {
        return new FlushPolicy(newMode, interval, maxUnflushedBytes);
    }
}
