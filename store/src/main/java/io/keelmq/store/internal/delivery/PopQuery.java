package io.keelmq.store.internal.delivery;

import io.keelmq.store.internal.read.ReadFilter;

/**
 * Describes a POP request, which asks for messages that no other consumer of the group has leased.
 *
 * @param queueId negative for any queue
 * @param fromStart whether a group without offsets in the topic starts at the oldest message
 * @param attemptId an ordered pop that repeats this id gets the same messages again; empty for none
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
