package io.keelmq.client.internal.consume;

/** How much a consumer holds that it has not handed out, for all its queues together. */
public record Prefetch(int messages, long bytes) {
    Prefetch shareOf(int queues) {
        return new Prefetch(Math.max(1, messages / queues), Math.max(1, bytes / queues));
    }
}
