package io.keelmq.client.internal.consume;

import io.keelmq.client.Filter;
import io.keelmq.client.StartPosition;
import java.time.Duration;
import java.util.Map;

/** What the builder of a push or pull consumer has gathered. */
public record ConsumerSettings(
        String group, Map<String, Filter> filters, StartPosition start, Prefetch prefetch, Duration drainTimeout) {}
