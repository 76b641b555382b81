package io.keelmq.broker.internal.send;

import io.keelmq.broker.internal.network.BatchingHandler;
import io.keelmq.broker.internal.network.Request;
import io.keelmq.broker.internal.topics.SendTarget;
import io.keelmq.broker.internal.topics.Topics;
import io.keelmq.message.internal.Host;
import io.keelmq.message.internal.MessageDraft;
import io.keelmq.message.internal.PropertyBuffer;
import io.keelmq.message.internal.PropertyName;
import io.keelmq.message.internal.SysFlag;
import io.keelmq.protocol.internal.body.BatchBody;
import io.keelmq.protocol.internal.frame.ByteSink;
import io.keelmq.protocol.internal.frame.FrameView;
import io.keelmq.protocol.internal.request.SendField;
import io.keelmq.protocol.internal.request.SendResponse;
import io.keelmq.store.internal.state.TopicConfig;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;

/** Turns the sends of one event loop into records of a {@link SendBatch}. A sound send allocates nothing. */
public final class SendHandler implements BatchingHandler {
    private final Topics topics;
    private final TargetCache targets;
    private final SendBatch batch;
    private final SpecialSends special;
    private final int maxMessageBytes;
    private final PropertyBuffer brokerProperties;
    private final MessageDraft draft = new MessageDraft();
    private final BatchBody entries = new BatchBody();
    private final ByteSink newKey = new ByteSink();
    private final byte[] newKeyName = ByteSink.ascii(PropertyName.UNIQ_KEY.text() + '\1');

    public SendHandler(Topics topics, SendBatch batch, SpecialSends special, String clusterName, int maxMessageBytes) {
        this.special = special;
        this.topics = topics;
        this.batch = batch;
        this.maxMessageBytes = maxMessageBytes;
        targets = new TargetCache(topics);
        brokerProperties = new PropertyBuffer()
                .addAll(new TreeMap<>(Map.of(
                        PropertyName.CLUSTER.text(),
                        clusterName,
                        PropertyName.MSG_REGION.text(),
                        SendResponse.REGION,
                        PropertyName.TRACE_ON.text(),
                        "true")));
    }

    @Override
    public void handle(Request request) {
        FrameView send = request.frame();
        topics.requireWritable();
        int name = SendField.TOPIC.requiredIndexIn(send);
        SendTarget target = targets.find(send.bytes(), send.valueFrom(name), send.valueTo(name));
        int queueId = SendField.QUEUE_ID.int32(send);
        boolean isBatch = SendField.BATCH.isTrue(send);
        readHeader(send, request.connection().peer(), isBatch);
        if (target == null || target.retryGroup() == null || isBatch) {
            MessageRules.checkPropertiesSize(draft.properties().length(), MessageRules.MAX_PROPERTIES_BYTES);
        }
        if (target == null) {
            createTopic(request, queueId, isBatch);
        } else if (isBatch && target.deduplicates()) {
            List<MessageDraft> messages = new ArrayList<>();
            forEachEntry(send, entry -> messages.add(entry.deepCopy()));
            special.storeBatch(request, target, target.queueFor(queueId), messages);
        } else if (!isBatch && SpecialSends.isSpecial(send, target, draft.properties())) {
            special.handle(
                    request,
                    target,
                    target.queueFor(queueId),
                    draft.body(send.source(), send.bodyAt(), send.bodyBytes()));
        } else {
            stage(request, target, queueId, isBatch);
        }
    }

    private void stage(Request request, SendTarget target, int queueId, boolean isBatch) {
        FrameView send = request.frame();
        batch.begin(request, target, target.queueFor(queueId), draft.properties());
        try {
            if (isBatch) {
                forEachEntry(send, batch::add);
            } else {
                batch.add(draft.body(send.source(), send.bodyAt(), send.bodyBytes()));
            }
        } catch (RuntimeException | OutOfMemoryError e) { // half a batch must not be stored with the next send
            batch.abandon();
            throw e;
        }
        batch.appendIfFull();
    }

    private void readHeader(FrameView send, Host peer, boolean isBatch) {
        MessageRules.checkBody(send.bodyBytes(), maxMessageBytes);
        PropertyBuffer properties = draft.properties().clear();
        int field = SendField.PROPERTIES.indexIn(send);
        if (field != FrameView.ABSENT) {
            int bytes = send.valueTo(field) - send.valueFrom(field);
            MessageRules.checkPropertiesSize(bytes, MessageRules.MAX_RESENT_PROPERTIES_BYTES);
            properties.addAll(send.bytes(), send.valueFrom(field), bytes);
        }
        if (isBatch) {
            MessageRules.checkPartOfBatch(properties);
        } else {
            if (!properties.has(PropertyName.UNIQ_KEY)) {
                addUniqueKey(properties);
            }
            if (properties.has(PropertyName.CLUSTER)) { // it has been here before, and must not grow each time
                brokerProperties.toMap().keySet().forEach(properties::remove);
            }
            properties.addAll(brokerProperties);
        }
        int sysFlag = SendField.SYS_FLAG.int32(send);
        if (!SysFlag.isQueued(sysFlag) && !MessageRules.isHalf(properties)) {
            throw MessageRules.illegal("the flags of a half message need the property TRAN_MSG=true");
        }
        draft.sysFlag(MessageRules.storedSysFlag(sysFlag))
                .link(MessageRules.checkTimeToLive(properties))
                .born(SendField.BORN_TIME.int64(send), peer)
                .flag(SendField.FLAG.int32(send))
                .reconsumeTimes(SendField.RECONSUME_TIMES.int32(send, 0));
    }

    private void addUniqueKey(PropertyBuffer properties) {
        ThreadLocalRandom random = ThreadLocalRandom.current();
        newKey.clear().put(newKeyName).hex(random.nextLong()).hex(random.nextLong());
        properties.addAll(newKey.bytes(), 0, newKey.length());
    }

    private void forEachEntry(FrameView send, Consumer<MessageDraft> action) {
        ByteBuffer source = send.source();
        entries.wrap(source, send.bodyAt(), send.bodyBytes());
        for (int count = 1; entries.next(); count++) {
            if (count > batch.maxMessagesPerSend()) {
                throw MessageRules.illegal("a batch may have at most " + batch.maxMessagesPerSend() + " messages");
            }
            MessageRules.checkBody(entries.bodyBytes(), maxMessageBytes);
            PropertyBuffer properties =
                    draft.properties().clear().addAll(source, entries.propertiesAt(), entries.propertiesBytes());
            MessageRules.checkPropertiesSize(properties.length(), MessageRules.MAX_PROPERTIES_BYTES);
            MessageRules.checkPartOfBatch(properties);
            draft.link(MessageRules.checkTimeToLive(properties));
            action.accept(draft.flag(entries.flag()).body(source, entries.bodyAt(), entries.bodyBytes()));
        }
    }

    /** Only for a send that will then be accepted: a refused one leaves no topic behind. */
    private void createTopic(Request request, int queueId, boolean isBatch) {
        FrameView send = request.frame();
        int template = SendField.TEMPLATE_TOPIC.indexIn(send);
        TopicConfig topic = topics.configForSend(
                SendField.TOPIC.text(send),
                template == FrameView.ABSENT ? "" : send.value(template),
                SendField.NEW_TOPIC_QUEUES.int32(send, 0));
        if (queueId >= topic.queues()) {
            throw Topics.noSuchQueue(topic.name(), queueId, topic.queues());
        }
        if (isBatch) {
            forEachEntry(send, entry -> {});
        } else {
            special.check(draft.properties());
        }
        request.retryAfter(topics.createIfAbsent(topic));
    }

    @Override
    public boolean batchIsLarge() {
        return batch.isLarge();
    }

    @Override
    public void finishBatch() {
        batch.append();
    }
}
