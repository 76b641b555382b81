package io.keelmq.store.internal.delivery;

import io.keelmq.store.internal.read.ReadFilter;

/**
 * Asks for messages that no other member of the group holds.
 *
 * @param queueId negative for any queue
 * @param fromStart where a group begins that has no offsets in the topic
 * @param attemptId an ordered pop that repeats it gets the same messages again; empty for none
 */
public record PopQuery(
        String group,
        String topic,
        int queueId,
        int maxMessages,
        int maxBytes,
        long invisibleMillis,
        boolean fromStart,
        boolean ordered,
        String attemptId,
        ReadFilter selector) {}
