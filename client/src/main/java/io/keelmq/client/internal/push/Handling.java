package io.keelmq.client.internal.push;

import io.keelmq.client.BatchHandler;
import java.time.Duration;

/** What a push consumer's builder has gathered about its handler. */
public record Handling(
        BatchHandler handler,
        int batchMessages,
        int concurrency,
        boolean ordered,
        boolean broadcast,
        int maxRetries,
        Duration timeout) {}
