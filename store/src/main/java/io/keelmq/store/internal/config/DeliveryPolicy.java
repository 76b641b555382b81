package io.keelmq.store.internal.config;

import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Holds the settings for delay levels and transaction checks.
 *
 * @param delayLevels the delay of each level, starting with level 1
 * @param transactionTimeout the age of a half message at its first check
 */
public record DeliveryPolicy(
        List<Duration> delayLevels, Duration transactionTimeout, Duration checkInterval, int maxChecks) {
    public static final DeliveryPolicy DEFAULT = new DeliveryPolicy(
            IntStream.of(1, 5, 10, 30, 60, 120, 180, 240, 300, 360, 420, 480, 540, 600, 1200, 1800, 3600, 7200)
                    .mapToObj(Duration::ofSeconds)
                    .toList(),
            Duration.ofSeconds(6),
            Duration.ofSeconds(30),
            15);

    /** Returns the nearest level that exists. */
    public int level(long wanted) {
        return (int) Math.max(1, Math.min(wanted, delayLevels.size()));
    }

    public long delayMillis(long level) {
        return delayLevels.get(level(level) - 1).toMillis();
    }
}
