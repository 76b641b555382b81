package io.keelmq.core.internal.pull;

import io.keelmq.common.internal.model.Subscription;

/**
 * Describes a pull request, for the messages of one queue from an offset on.
 *
 * @param subscription names the topic, and gives the filter
 * @param maxMessages 0 or less leaves it to the broker, as does {@code maxBytes}
 * @param commitOffset an offset to commit first, or a negative number for none
 * @param holdMillis how long the broker may wait for a message
 */
public record PullSpec(
        String group,
        Subscription subscription,
        int queueId,
        long queueOffset,
        int maxMessages,
        int maxBytes,
        long commitOffset,
        long holdMillis) {}
