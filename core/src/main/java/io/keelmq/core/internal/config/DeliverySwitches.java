package io.keelmq.core.internal.config;

import java.time.Duration;

/**
 * Holds the settings that turn delivery features on or off, such as timers, transactions and SQL filters.
 *
 * @param timers whether messages can be sent for any time, up to {@code maxDelay} ahead
 * @param popByDefault the mode of a group for which none is set
 */
public record DeliverySwitches(
        boolean timers,
        Duration maxDelay,
        boolean recall,
        boolean transactions,
        boolean sqlFilters,
        boolean traceTopic,
        boolean popByDefault) {
    public static final DeliverySwitches DEFAULT =
            new DeliverySwitches(true, Duration.ofDays(365), true, true, true, true, false);
}
