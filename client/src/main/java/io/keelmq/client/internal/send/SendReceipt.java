package io.keelmq.client.internal.send;

import io.keelmq.client.internal.route.TopicQueue;

/**
 * Where a message was stored.
 *
 * @param id what consumers see as the message id
 * @param offsetId the broker's address and the place in its log
 * @param confirmed false if the broker stored it but gave up waiting for its disk or a replica
 */
public record SendReceipt(String id, String offsetId, TopicQueue queue, long queueOffset, boolean confirmed) {}
