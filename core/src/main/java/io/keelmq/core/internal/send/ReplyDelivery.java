package io.keelmq.core.internal.send;

import io.keelmq.core.internal.session.ClientConnection;
import io.keelmq.message.internal.MessageDraft;
import java.util.concurrent.CompletableFuture;

/** Hands the reply of a request-reply exchange to the client that is waiting for it. The front end implements it. */
public interface ReplyDelivery {
    /** Completes when the requester has confirmed it. */
    CompletableFuture<Void> deliver(ClientConnection requester, String topic, int queueId, MessageDraft reply);
}
