package io.keelmq.client.internal.consume;

/** Limits how many prefetched messages and bytes a consumer buffers, for all its queues or for one. */
public record PrefetchLimit(int messages, long bytes) {
    PrefetchLimit perQueue(int queues) {
        return new PrefetchLimit(Math.max(1, messages / queues), Math.max(1, bytes / queues));
    }
}
