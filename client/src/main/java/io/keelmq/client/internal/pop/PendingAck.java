package io.keelmq.client.internal.pop;

import io.keelmq.client.internal.message.StoredMessage;
import io.keelmq.client.internal.route.BrokerEndpoint;
import io.keelmq.protocol.internal.body.BatchAckBuilder;
import io.keelmq.protocol.internal.request.LeaseRequest;
import java.util.concurrent.CompletableFuture;

/**
 * Holds the acknowledgement of one message until its broker has responded.
 *
 * @param request what is sent if it goes alone
 * @param pop what identifies it in a batch
 * @param result completes on the network thread
 */
public record PendingAck(
        StoredMessage message, LeaseRequest request, BatchAckBuilder.Pop pop, CompletableFuture<Void> result) {
    BrokerEndpoint broker() {
        return message.source().broker();
    }
}
