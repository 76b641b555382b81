package io.keelmq.core.internal.config;

import java.time.Duration;

/**
 * Which ways of delivery the broker offers.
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
