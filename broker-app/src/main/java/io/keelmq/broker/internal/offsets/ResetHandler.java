package io.keelmq.broker.internal.offsets;

import io.keelmq.broker.internal.groups.Groups;
import io.keelmq.broker.internal.network.Request;
import io.keelmq.broker.internal.network.Weight;
import io.keelmq.broker.internal.topics.Topics;
import io.keelmq.protocol.internal.ProtocolException;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.body.MessageQueue;
import io.keelmq.protocol.internal.body.QueueTable;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.request.ResetOffsetsRequest;
import io.keelmq.store.internal.delivery.DeliveryService;
import io.keelmq.store.internal.metadata.MetadataStore;
import io.keelmq.store.internal.read.MessageReader;
import io.keelmq.store.internal.state.OffsetKey;
import io.keelmq.store.internal.state.Topic;
import io.keelmq.store.internal.state.TopicConfig;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.ObjIntConsumer;
import java.util.stream.IntStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Moves a group in a topic, also while it runs. {@code wakePulls} gets each queue that has been reset. */
public record ResetHandler(
        MetadataStore metadata,
        MessageReader reader,
        DeliveryService delivery,
        Topics topics,
        Groups groups,
        Resets resets,
        ObjIntConsumer<String> wakePulls,
        Consumer<String> tellGroup,
        String brokerName) {
    private static final Logger LOG = LoggerFactory.getLogger(ResetHandler.class);

    public void reset(Request request) {
        request.answerWhen(
                reset(ResetOffsetsRequest.decode(request.frame())),
                Weight.HEAVY,
                targets -> Frame.success().body(QueueTable.encode(targets, Map.of())));
    }

    /** Completes with the new offsets, once they are as durable as the topic's messages. */
    public CompletableFuture<Map<MessageQueue, Long>> reset(ResetOffsetsRequest reset) {
        return targetsOf(reset).thenCompose(targets -> {
            Topic topic = metadata.topic(reset.topic());
            if (topic == null) { // a built-in topic that has had no message yet, or one that has just been deleted
                return CompletableFuture.completedFuture(targets);
            }
            Map<OffsetKey, Long> offsets = new LinkedHashMap<>();
            targets.forEach((queue, offset) ->
                    offsets.put(new OffsetKey(reset.group(), queue.topic(), queue.queueId()), offset));
            return delivery.resetOffsets(topic, offsets, resets.hasConsumers(reset.group(), reset.topic()))
                    .thenApply(done -> {
                        targets.keySet().forEach(queue -> wakePulls.accept(queue.topic(), queue.queueId()));
                        tellGroup.accept(reset.group());
                        LOG.info(
                                "The group {} was reset in {} queue(s) of {}",
                                reset.group(),
                                targets.size(),
                                reset.topic());
                        return targets;
                    });
        });
    }

    /** Changes nothing. */
    public CompletableFuture<Map<MessageQueue, Long>> targetsOf(ResetOffsetsRequest reset) {
        TopicConfig topic = topics.require(reset.topic());
        groups.requireExisting(reset.group());
        if (reset.queueId() >= 0) {
            topics.requireQueue(topic, reset.queueId());
        }
        Map<MessageQueue, CompletableFuture<Long>> searches = new LinkedHashMap<>();
        (reset.queueId() < 0 ? topics.queuesToConsume(topic) : IntStream.of(reset.queueId()))
                .forEach(id -> searches.put(new MessageQueue(topic.name(), brokerName, id), targetIn(id, reset)));
        return CompletableFuture.allOf(searches.values().toArray(CompletableFuture<?>[]::new))
                .thenApply(done -> {
                    Map<MessageQueue, Long> targets = new LinkedHashMap<>();
                    searches.forEach((queue, search) -> targets.put(queue, search.join()));
                    return targets;
                });
    }

    private CompletableFuture<Long> targetIn(int queueId, ResetOffsetsRequest reset) {
        String topic = reset.topic();
        if (reset.offset() < 0 && reset.epochMillis() >= 0) {
            return reader.offsetAt(topic, queueId, reset.epochMillis(), false);
        }
        return reader.dispatchedMaxOffset(topic, queueId).thenApply(end -> {
            long start = reader.minOffset(topic, queueId);
            if (reset.offset() >= 0 && (reset.offset() < start || reset.offset() > end)) {
                throw new ProtocolException(
                        ResponseCode.SYSTEM_ERROR,
                        "offset %d lies outside queue %d, which runs from %d to %d"
                                .formatted(reset.offset(), queueId, start, end));
            }
            return reset.offset() < 0 ? end : reset.offset();
        });
    }
}
