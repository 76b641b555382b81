package io.keelmq.store.internal.config;

import java.time.Duration;
import java.time.ZoneId;
import java.util.Set;

/**
 * Holds the settings that decide when CommitLog files are deleted.
 *
 * @param maxAge {@code fileReservedTime}: a file expires this long after its last change
 * @param deleteHours {@code deleteWhen}: the hours of the day, in {@code zone}, at which expired files are deleted
 * @param maxLogBytes the oldest files are deleted while the log is larger; {@link Long#MAX_VALUE} for no limit
 * @param anyHourAbovePercent {@code diskMaxUsedSpaceRatio}: on a fuller disk, expired files are deleted at any hour
 * @param forciblyAbovePercent on a fuller disk, unexpired files are deleted too; 100 for never
 * @param checkInterval {@code cleanResourceInterval}
 */
public record RetentionPolicy(
        Duration maxAge,
        Set<Integer> deleteHours,
        ZoneId zone,
        long maxLogBytes,
        int anyHourAbovePercent,
        int forciblyAbovePercent,
        Duration checkInterval) {
    public static final RetentionPolicy DEFAULT = new RetentionPolicy(
            Duration.ofDays(3), Set.of(4), ZoneId.systemDefault(), Long.MAX_VALUE, 75, 100, Duration.ofSeconds(10));
}
