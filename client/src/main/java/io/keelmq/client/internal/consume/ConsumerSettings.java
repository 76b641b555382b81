package io.keelmq.client.internal.consume;

import java.time.Duration;
import java.time.Instant;
import java.util.Map;

/** Holds the settings from the builder of a push or pull consumer. */
public record ConsumerSettings(
        String group,
        Map<String, MessageFilter> filters,
        Instant start,
        PrefetchLimit prefetch,
        Duration drainTimeout) {}
