package io.keelmq.store.internal.read;

/**
 * Describes a pull from one queue.
 *
 * @param maxBytes the first message is returned even if it is larger
 */
public record PullQuery(
        String topic, int queueId, long queueOffset, int maxMessages, int maxBytes, ReadFilter selector) {}
