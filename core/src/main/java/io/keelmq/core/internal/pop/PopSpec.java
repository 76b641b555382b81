package io.keelmq.core.internal.pop;

import io.keelmq.common.internal.model.Subscription;

/**
 * Describes a pop request: it asks for messages that stay invisible to the rest of the group until they are
 * acknowledged or their lease expires.
 *
 * @param subscription names the topic, and gives the filter
 * @param queueId negative for any queue
 * @param holdMillis how long the broker may wait for a message
 * @param fromStart whether a group without offsets begins at the oldest message
 * @param attemptId an ordered pop that repeats it gets the same messages again; may be empty
 */
public record PopSpec(
        String group,
        Subscription subscription,
        int queueId,
        int maxMessages,
        long invisibleMillis,
        long holdMillis,
        boolean fromStart,
        boolean ordered,
        String attemptId) {}
