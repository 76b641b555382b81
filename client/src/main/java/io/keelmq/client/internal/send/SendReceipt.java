package io.keelmq.client.internal.send;

import io.keelmq.client.internal.route.TopicQueue;
import java.util.Optional;

/**
 * Holds a broker's acknowledgement of one message.
 *
 * @param offsetId the broker's address and the CommitLog offset, in hex
 * @param confirmed false if the broker stored the message but timed out waiting for its disk or a replica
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
