package io.keelmq.core.internal.send;

import io.keelmq.core.internal.error.BrokerException;
import io.keelmq.core.internal.error.Status;
import io.keelmq.core.internal.groups.ProducerRegistry;
import io.keelmq.core.internal.groups.QueueLocks;
import io.keelmq.core.internal.session.ClientConnection;
import io.keelmq.core.internal.session.RequestWeight;
import io.keelmq.core.internal.session.Session;
import io.keelmq.core.internal.topics.SendTarget;
import io.keelmq.core.internal.topics.TopicRegistry;
import io.keelmq.message.internal.MessageDraft;
import io.keelmq.message.internal.MessageProperties;
import io.keelmq.message.internal.Names;
import io.keelmq.message.internal.PropertyBuffer;
import io.keelmq.message.internal.PropertyName;
import io.keelmq.message.internal.RecordWriter;
import io.keelmq.store.internal.delivery.DeduplicatedSend;
import io.keelmq.store.internal.delivery.DeliveryService;
import io.keelmq.store.internal.state.PendingRecord;
import io.keelmq.store.internal.state.Topic;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Handles the sends that need more than an append: delayed, timer and half messages, retries, replies, and sends to
 * topics that de-duplicate. Confined to one event loop.
 *
 * @param replyTopic the topic that a user must be allowed to publish to in order to send replies
 */
public record SpecialSends(
        TopicRegistry topics,
        SendBatch batch,
        DeferralRules rules,
        QueuedSends queued,
        DeliveryService delivery,
        QueueLocks locks,
        ProducerRegistry producers,
        String replyTopic) {
    private static final String REQUESTER = "REPLY_TO_CLIENT";
    private static final int HEAVY_BYTES = 64 << 10;

    static boolean isSpecial(SendTarget target, MessageDraft message) {
        return DeliveryProperties.mayDefer(message.properties())
                || target.deduplicates()
                || target.retryGroup() != null;
    }

    /** Throws whatever {@link #send} would throw because of the message's properties. */
    void check(MessageDraft message) {
        var unused = rules.deferralOf(message.properties(), false);
    }

    /** Has the same contract as {@link SendService#send}. */
    @Nullable
    CompletableFuture<Void> send(
            Session session,
            SendSpec spec,
            SendTarget target,
            int queueId,
            MessageDraft message,
            SendListener listener) {
        PropertyBuffer properties = message.properties();
        String group = target.retryGroup();
        if (group != null && isOutOfAttempts(spec, target, group, message)) {
            sendToDeadLetters(session, spec, group, message.deepCopy(), listener);
            return null;
        }
        DeferralRules.Deferral deferral = rules.deferralOf(properties, group != null);
        Topic storedIn = deferral == null ? target.topic() : topics.pendingTopic();
        if (storedIn == null) {
            return topics.createIfAbsent(PendingRecord.TOPIC);
        }
        if (deferral != null) {
            requireRoomToDefer();
            rules.defer(message, deferral, target.topic().name(), queueId);
        }
        // The spare bytes are for the properties that a later move, transaction check or dead-lettering adds.
        if (!MessageProperties.dropOptionalToFit(
                properties, RecordWriter.MAX_PROPERTIES_BYTES - MessageProperties.PENDING_RESERVED_BYTES)) {
            throw SendValidator.propertiesTooLarge(properties);
        }
        batch.begin(session.connection(), target, queueId, storedIn, deferral == null ? queueId : deferral.kind())
                .begin(session.connection(), spec.token(), listener, properties)
                .setTimerId(deferral == null ? null : timerIdOf(target.topic(), properties, deferral.timerOutMillis()));
        batch.checkForDuplicate(target, message);
        if (batch.mayHaveDuplicate()) {
            batch.abandon();
            int kind = deferral == null ? DeduplicatedSend.NOT_PENDING : deferral.kind();
            storeAfterLookup(
                    session,
                    spec,
                    new DeduplicatedSend(target.topic(), queueId, kind, List.of(message.deepCopy())),
                    listener);
        } else {
            batch.addOnly(message);
        }
        return null;
    }

    /** An ordered consumer sends a message to its retry topic only when it gives up. RocketMQ 4.9's count does not show that. */
    private boolean isOutOfAttempts(SendSpec spec, SendTarget target, String group, MessageDraft message) {
        return Names.parsePopRetryTopic(target.topic().name()).isEmpty()
                && Names.storedGroupProblem(group).isEmpty()
                && (message.reconsumeTimes() > spec.maxRetries() || locks.anyHeldBy(group));
    }

    private void requireRoomToDefer() {
        String refusal = delivery.pendingLimitRefusal();
        if (refusal != null) {
            throw new BrokerException(Status.UNAVAILABLE, refusal);
        }
    }

    private static @Nullable TimerId timerIdOf(Topic topic, PropertyBuffer properties, long timerOutMillis) {
        String id = timerOutMillis < 0 ? null : properties.value(PropertyName.UNIQ_KEY);
        return id == null ? null : new TimerId(topic.name(), id, timerOutMillis);
    }

    /**
     * Has the delivery thread look the ids up, and store the messages that are new. The connection's earlier sends are
     * appended first, and its later ones wait, so that all keep their order.
     */
    @SuppressWarnings("FutureReturnValueIgnored") // the inner future is awaited by store
    void storeAfterLookup(Session session, SendSpec spec, DeduplicatedSend send, SendListener listener) {
        batch.append();
        store(session, spec, send, listener, () -> {
            var appended = delivery.appendDeduplicated(send);
            session.connection().await(appended, RequestWeight.EXCLUSIVE, done -> {}, failure -> {}, done -> {});
            return appended.thenCompose(durable -> durable);
        });
    }

    void sendReply(
            Session session,
            SendSpec spec,
            SendTarget target,
            MessageDraft reply,
            ReplyDelivery replies,
            SendListener listener) {
        int queueId = target.queueFor(spec.queueId());
        // Whichever topic a reply names, it can reach any client, so it needs a permission of its own.
        session.principal().requirePublish(replyTopic);
        String clientId = reply.properties().value(REQUESTER);
        ClientConnection requester = clientId == null ? null : producers.ofClient(clientId);
        if (requester == null) {
            throw new BrokerException(
                    Status.BAD_REQUEST,
                    "the reply was not delivered: the client that the property " + REQUESTER
                            + " names is not connected");
        }
        DeduplicatedSend send =
                new DeduplicatedSend(target.topic(), queueId, DeduplicatedSend.NOT_PENDING, List.of(reply));
        store(
                session,
                spec,
                send,
                listener,
                () -> replies.deliver(requester, target.topic().name(), queueId, reply)
                        .thenCompose(done -> delivery.storeDeduplicated(send)));
    }

    private void sendToDeadLetters(
            Session session, SendSpec spec, String group, MessageDraft message, SendListener listener) {
        SendResult result = new SendResult().begin(session.connection(), spec.token(), listener, message.properties());
        List<MessageDraft> messages = List.of(message);
        report(
                result,
                messages,
                queued.submit(
                        messages,
                        () -> delivery.sendToDeadLetters(group, message)
                                .thenApply(place -> new DeduplicatedSend.Receipt(
                                        List.of(new DeduplicatedSend.Location(0, place.offset(), place.position())),
                                        -1))));
    }

    private void store(
            Session session,
            SendSpec spec,
            DeduplicatedSend send,
            SendListener listener,
            Supplier<CompletableFuture<DeduplicatedSend.Receipt>> store) {
        // A copy, because the delivery thread changes the draft. A batch of several messages reports no id.
        PropertyBuffer properties = new PropertyBuffer();
        if (send.messages().size() == 1) {
            properties.addAll(send.messages().get(0).properties());
        }
        SendResult result = new SendResult().begin(session.connection(), spec.token(), listener, properties);
        result.setTarget(send.queueId(), send.topic().isSync());
        report(result, send.messages(), queued.submit(send.messages(), store).thenApply(receipt -> {
            result.setTimerId(timerIdOf(send.topic(), properties, receipt.timerOutMillis()));
            return receipt;
        }));
    }

    private static void report(
            SendResult result, List<MessageDraft> messages, CompletableFuture<DeduplicatedSend.Receipt> stored) {
        Runnable notify = () -> {
            result.listener().onResult(result);
            result.listener().endOfResults(result.connection());
        };
        result.connection()
                .await(
                        stored,
                        QueuedSends.heapBytesOf(messages) > HEAVY_BYTES ? RequestWeight.HEAVY : RequestWeight.LIGHT,
                        receipt -> {
                            result.setOutcome(receipt.locations());
                            notify.run();
                        },
                        failure -> {
                            result.fail(BrokerException.of(failure));
                            notify.run();
                        },
                        receipt -> {});
    }
}
