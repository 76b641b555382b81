package io.keelmq.client.internal.consume;

import java.time.Duration;
import java.time.Instant;
import java.util.Map;

/** What the builder of a push or pull consumer has gathered. */
public record ConsumerSettings(
        String group,
        Map<String, MessageFilter> filters,
        Instant start,
        PrefetchLimit prefetch,
        Duration drainTimeout) {}
