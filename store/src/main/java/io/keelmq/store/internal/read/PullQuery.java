package io.keelmq.store.internal.read;

/**
 * Asks for messages of one queue.
 *
 * @param maxBytes the first message comes whatever its size
 */
public record PullQuery(
        String topic, int queueId, long queueOffset, int maxMessages, int maxBytes, ReadFilter selector) {}
