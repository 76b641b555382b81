package io.keelmq.broker.internal.send;

import io.keelmq.broker.internal.groups.QueueLocks;
import io.keelmq.broker.internal.network.Request;
import io.keelmq.broker.internal.topics.SendTarget;
import io.keelmq.broker.internal.topics.Topics;
import io.keelmq.message.internal.MessageDraft;
import io.keelmq.message.internal.MessageProperties;
import io.keelmq.message.internal.Names;
import io.keelmq.message.internal.PropertyBuffer;
import io.keelmq.message.internal.PropertyName;
import io.keelmq.message.internal.RecordWriter;
import io.keelmq.protocol.internal.ProtocolException;
import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.frame.FrameView;
import io.keelmq.protocol.internal.request.SendField;
import io.keelmq.store.internal.delivery.DeduplicatedSend;
import io.keelmq.store.internal.delivery.DeliveryService;
import io.keelmq.store.internal.state.PendingRecord;
import io.keelmq.store.internal.state.Topic;
import java.util.List;

/** The sends of one event loop that are more than an append: those that wait, replies, retries, and de-duplicated ones. */
public record SpecialSends(
        Topics topics,
        SendBatch batch,
        WaitingRules rules,
        SlowSends slow,
        Replies replies,
        QueueLocks locks,
        DeliveryService delivery) {
    private static final int DEFAULT_MAX_RETRIES = 16;

    static boolean isSpecial(FrameView send, SendTarget target, PropertyBuffer properties) {
        return MessageRules.mayAskToWait(properties)
                || target.deduplicates()
                || target.retryGroup() != null
                || isReply(send);
    }

    private static boolean isReply(FrameView send) {
        return send.code() == RequestCode.SEND_REPLY || send.code() == RequestCode.SEND_REPLY_LONG_NAMES;
    }

    /** Throws what {@link #handle} would because of the properties. */
    void check(PropertyBuffer properties) {
        var unused = rules.of(properties, false);
    }

    void storeBatch(Request request, SendTarget target, int queueId, List<MessageDraft> messages) {
        slow.store(
                request,
                new DeduplicatedSend(target.topic(), queueId, DeduplicatedSend.NOT_PENDING, messages),
                SlowSends.NOTHING_FIRST,
                receipt -> null);
    }

    void handle(Request request, SendTarget target, int queueId, MessageDraft message) {
        PropertyBuffer properties = message.properties();
        String group = target.retryGroup();
        if (group != null && isOutOfAttempts(request.frame(), group, message)) {
            slow.giveUp(request, group, message.deepCopy());
            return;
        }
        if (isReply(request.frame())) {
            MessageDraft reply = message.deepCopy();
            slow.store(
                    request,
                    new DeduplicatedSend(target.topic(), queueId, DeduplicatedSend.NOT_PENDING, List.of(reply)),
                    () -> replies.push(request, target.topic().name(), queueId, reply),
                    receipt -> null);
            return;
        }
        WaitingRules.Wait wait = rules.of(properties, group != null);
        Topic waiting = topics.waitingTopic();
        if (wait != null && waiting == null) {
            request.retryAfter(topics.createIfAbsent(PendingRecord.TOPIC));
            return;
        }
        String topic = target.topic().name();
        if (wait != null) {
            requireRoom();
            rules.park(message, wait, topic, queueId);
        }
        // What is left over lets it be moved, checked or dead-lettered.
        if (!MessageProperties.dropOptionalToFit(
                properties, RecordWriter.MAX_PROPERTIES_BYTES - MessageProperties.PENDING_RESERVED_BYTES)) {
            MessageRules.checkPropertiesSize(properties.length(), MessageRules.MAX_PROPERTIES_BYTES);
        }
        String id = properties.value(PropertyName.UNIQ_KEY);
        if (target.deduplicates()) {
            DeduplicatedSend sending = new DeduplicatedSend(
                    target.topic(),
                    queueId,
                    wait == null ? DeduplicatedSend.NOT_PENDING : wait.kind(),
                    List.of(message.deepCopy()));
            slow.store(
                    request,
                    sending,
                    SlowSends.NOTHING_FIRST,
                    receipt -> rules.recallHandle(topic, id, receipt.timerOutMillis()));
            return;
        }
        if (wait != null && waiting != null) {
            batch.beginWaiting(
                    request,
                    target,
                    queueId,
                    properties,
                    waiting,
                    wait.kind(),
                    rules.recallHandle(topic, id, wait.timerOutMillis()));
        } else {
            batch.begin(request, target, queueId, properties);
        }
        batch.addOrAbandon(message);
    }

    private void requireRoom() {
        String refusal = delivery.pendingLimitRefusal();
        if (refusal != null) {
            throw new ProtocolException(ResponseCode.SERVICE_NOT_AVAILABLE, refusal);
        }
    }

    /** A consumer that keeps order sends a message here only when it gives up, and 4.9 does not say so by the count. */
    private boolean isOutOfAttempts(FrameView send, String group, MessageDraft message) {
        return Names.groupProblem(group).isEmpty()
                && (message.reconsumeTimes() > SendField.MAX_RECONSUME_TIMES.int32(send, DEFAULT_MAX_RETRIES)
                        || locks.anyHeldBy(group));
    }
}
