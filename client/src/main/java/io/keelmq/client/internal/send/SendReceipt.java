package io.keelmq.client.internal.send;

import io.keelmq.client.internal.route.TopicQueue;
import java.util.Optional;

/**
 * Where a message was stored.
 *
 * @param offsetId the broker's address and the place in its log
 * @param confirmed false if the broker stored it but gave up waiting for its disk or a replica
 */
public record SendReceipt(
        String id,
        String offsetId,
        TopicQueue target,
        long offset,
        boolean confirmed,
        boolean isOnDisk,
        Optional<String> recallHandle) {

    @Override
    public String toString() {
        return "message " + id + " at offset " + offset + " of " + target.key();
    }
}
