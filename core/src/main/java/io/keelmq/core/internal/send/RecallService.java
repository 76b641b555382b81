package io.keelmq.core.internal.send;

import io.keelmq.core.internal.error.BrokerException;
import io.keelmq.core.internal.error.Status;
import io.keelmq.core.internal.session.Principal;
import io.keelmq.core.internal.topics.TopicRegistry;
import io.keelmq.store.internal.delivery.DeliveryService;
import java.util.concurrent.CompletableFuture;

/** Lets a producer withdraw a timer message before it is due. Thread-safe. */
public final class RecallService {
    private final TopicRegistry topics;
    private final DeliveryService delivery;
    private final boolean enabled;

    public RecallService(TopicRegistry topics, DeliveryService delivery, boolean enabled) {
        this.topics = topics;
        this.delivery = delivery;
        this.enabled = enabled;
    }

    /** Throws unless the user may recall messages of this topic. Front ends ask this before they decode a handle. */
    public void checkAllowed(Principal principal, String topic) {
        principal.requirePublish(topic);
        if (!enabled) {
            throw new BrokerException(Status.FORBIDDEN, "recallMessageEnable is false");
        }
        topics.require(topic);
    }

    /** Completes with false if the message was due already, or is unknown. */
    public CompletableFuture<Boolean> recall(Principal principal, TimerId timer) {
        checkAllowed(principal, timer.topic());
        return delivery.recall(timer.topic(), timer.messageId(), timer.timerOutMillis());
    }
}
