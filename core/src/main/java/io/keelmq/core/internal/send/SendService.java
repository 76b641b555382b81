package io.keelmq.core.internal.send;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.keelmq.core.internal.error.BrokerException;
import io.keelmq.core.internal.session.Session;
import io.keelmq.core.internal.topics.SendTarget;
import io.keelmq.core.internal.topics.TopicRegistry;
import io.keelmq.message.internal.MessageDraft;
import io.keelmq.store.internal.dedup.UnseenIds;
import io.keelmq.store.internal.delivery.DeduplicatedSend;
import io.keelmq.store.internal.state.TopicConfig;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Accepts the sends of one event loop, from every protocol. It applies permissions, rates and limits, and stages the
 * messages in the loop's {@link SendBatch}. A plain send allocates nothing.
 *
 * <p>Each method throws {@link BrokerException} to refuse the send. It returns null if it has accepted the send, and the
 * listener then gets the result. It returns a future if a topic must be created first: the front end then waits for that,
 * and repeats the send ahead of the connection's later requests.
 */
public final class SendService {
    private final TopicRegistry topics;
    private final SendTargetCache targets;
    private final SendValidator validator;
    private final SendBatch batch;
    private final SpecialSends special;

    public SendService(TopicRegistry topics, SendValidator validator, SendBatch batch, SpecialSends special) {
        this.topics = topics;
        this.validator = validator;
        this.batch = batch;
        this.special = special;
        targets = new SendTargetCache(topics);
    }

    /** Sends one message. The draft may be changed, and may be reused once this returns. */
    public @Nullable CompletableFuture<Void> send(
            Session session, SendSpec spec, MessageDraft message, SendListener listener) {
        SendTarget target = authorize(session, spec, () -> 1);
        validator.prepare(message, target != null && target.retryGroup() != null);
        if (target == null) {
            special.check(message);
            return createTopic(spec);
        }
        int queueId = target.queueFor(spec.queueId());
        if (SpecialSends.isSpecial(target, message)) {
            return special.send(session, spec, target, queueId, message, listener);
        }
        batch.begin(session.connection(), target, queueId, target.topic(), queueId)
                .begin(session.connection(), spec.token(), listener, message.properties());
        batch.addOnly(message);
        return null;
    }

    /**
     * Sends several messages to one queue. They are stored whole or not at all.
     *
     * @param envelope has the properties of the batch itself, and all its bytes as the body
     */
    public @Nullable CompletableFuture<Void> sendBatch(
            Session session, SendSpec spec, MessageDraft envelope, MessageBatch messages, SendListener listener) {
        SendTarget target = authorize(session, spec, messages::count);
        validator.prepareBatchEntry(envelope);
        if (target == null) {
            messages.forEach(validator::prepareBatchEntry);
            return createTopic(spec);
        }
        int queueId = target.queueFor(spec.queueId());
        batch.begin(session.connection(), target, queueId, target.topic(), queueId)
                .begin(session.connection(), spec.token(), listener, envelope.properties());
        try {
            messages.forEach(message -> {
                batch.add(validator.prepareBatchEntry(message));
                batch.checkForDuplicate(target, message);
            });
        } catch (RuntimeException | OutOfMemoryError e) { // half a batch must not be stored with the next send
            batch.abandon();
            throw e;
        }
        if (batch.mayHaveDuplicate()) {
            UnseenIds unseen = batch.abandonForLookup();
            List<MessageDraft> copies = new ArrayList<>();
            messages.forEach(
                    message -> copies.add(validator.prepareBatchEntry(message).deepCopy()));
            special.storeAfterLookup(
                    session,
                    spec,
                    new DeduplicatedSend(target.topic(), queueId, DeduplicatedSend.NOT_PENDING, copies, unseen),
                    listener);
        } else {
            batch.end();
        }
        return null;
    }

    /** Delivers the reply of a request-reply exchange to its requester, and then stores it. */
    public @Nullable CompletableFuture<Void> sendReply(
            Session session, SendSpec spec, MessageDraft reply, ReplyDelivery delivery, SendListener listener) {
        SendTarget target = authorize(session, spec, () -> 1);
        validator.prepare(reply, false);
        if (target == null) {
            return createTopic(spec);
        }
        special.sendReply(session, spec, target, reply.deepCopy(), delivery, listener);
        return null;
    }

    /** Returns null if the topic does not exist yet. */
    private @Nullable SendTarget authorize(Session session, SendSpec spec, IntSupplier messages) {
        SendTarget cached = targets.find(spec.topicBytes(), spec.topicFrom(), spec.topicTo());
        String topic = cached != null ? cached.topic().name() : topicOf(spec);
        validator.authorize(session.principal(), topic, spec.isRepeated() ? null : messages);
        return cached != null ? cached : targets.load(topic, session.nameRule());
    }

    private static String topicOf(SendSpec spec) {
        return new String(spec.topicBytes(), spec.topicFrom(), spec.topicTo() - spec.topicFrom(), UTF_8);
    }

    /** Comes after all other checks, so that a refused send leaves no topic behind. */
    private CompletableFuture<Void> createTopic(SendSpec spec) {
        TopicConfig topic = topics.configForSend(topicOf(spec), spec.templateTopic(), spec.newTopicQueues());
        if (spec.queueId() >= topic.queues()) {
            throw TopicRegistry.noSuchQueue(topic.name(), spec.queueId(), topic.queues());
        }
        return topics.createIfAbsent(topic);
    }
}
