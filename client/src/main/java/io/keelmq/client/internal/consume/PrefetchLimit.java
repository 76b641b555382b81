package io.keelmq.client.internal.consume;

/** How much a consumer holds that it has not handed out, for all its queues together. */
public record PrefetchLimit(int messages, long bytes) {
    PrefetchLimit perQueue(int queues) {
        return new PrefetchLimit(Math.max(1, messages / queues), Math.max(1, bytes / queues));
    }
}
