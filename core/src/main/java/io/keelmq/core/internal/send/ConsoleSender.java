package io.keelmq.core.internal.send;

import static java.util.Objects.requireNonNull;

import io.keelmq.core.internal.error.BrokerException;
import io.keelmq.core.internal.error.Status;
import io.keelmq.core.internal.session.NameRule;
import io.keelmq.core.internal.session.Principal;
import io.keelmq.core.internal.topics.SendTarget;
import io.keelmq.core.internal.topics.TopicRegistry;
import io.keelmq.message.internal.MessageDraft;
import io.keelmq.message.internal.PropertyName;
import io.keelmq.store.internal.delivery.DeduplicatedSend;
import io.keelmq.store.internal.delivery.DeliveryService;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Sends the test message of the console and the JSON API, under the same checks as any other send. Thread-safe. */
public record ConsoleSender(
        TopicRegistry topics, SendValidator validator, QueuedSends queued, DeliveryService delivery) {
    /** Where the message was stored. */
    public record Sent(String id, int queueId, long queueOffset) {}

    /** Callers run this before they queue {@link #send}, so that a refusal costs no thread. */
    public void authorize(Principal principal, String topic) {
        validator.authorize(principal, topic, () -> 1);
    }

    /** A negative queue id leaves the choice to the broker. */
    public CompletableFuture<Sent> send(String topic, int queueId, MessageDraft message) {
        topics.require(topic);
        SendTarget target = topics.isSystem(topic) ? null : topics.sendTarget(topic, NameRule.ANY);
        if (target == null) {
            throw new BrokerException(Status.FORBIDDEN, "a test message cannot go to a system topic");
        }
        validator.prepare(message, false);
        String id = requireNonNull(message.properties().value(PropertyName.UNIQ_KEY));
        DeduplicatedSend send = new DeduplicatedSend(
                target.topic(), target.queueFor(queueId), DeduplicatedSend.NOT_PENDING, List.of(message));
        return queued.submit(send.messages(), () -> delivery.storeDeduplicated(send))
                .thenApply(receipt -> receipt.locations().get(0))
                .thenApply(place -> new Sent(id, place.queueId(), place.offset()));
    }
}
