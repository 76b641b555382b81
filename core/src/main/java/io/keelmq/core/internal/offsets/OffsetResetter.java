package io.keelmq.core.internal.offsets;

import io.keelmq.core.internal.error.BrokerException;
import io.keelmq.core.internal.error.Status;
import io.keelmq.core.internal.groups.GroupMembers;
import io.keelmq.core.internal.groups.GroupRegistry;
import io.keelmq.core.internal.topics.TopicRegistry;
import io.keelmq.store.internal.delivery.DeliveryService;
import io.keelmq.store.internal.metadata.MetadataStore;
import io.keelmq.store.internal.read.MessageReader;
import io.keelmq.store.internal.state.OffsetKey;
import io.keelmq.store.internal.state.Topic;
import io.keelmq.store.internal.state.TopicConfig;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.ObjIntConsumer;
import java.util.stream.IntStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Moves a consumer group's offsets in a topic, also while the group runs. Its callers check the permission.
 *
 * @param wakePulls is called for each queue that has been reset
 */
public record OffsetResetter(
        MetadataStore metadata,
        MessageReader reader,
        DeliveryService delivery,
        TopicRegistry topics,
        GroupRegistry groups,
        GroupMembers members,
        ResetFences fences,
        ObjIntConsumer<String> wakePulls) {
    private static final Logger LOG = LoggerFactory.getLogger(OffsetResetter.class);

    /** Completes with the new offset of each queue, once they are as durable as the topic's messages. */
    public CompletableFuture<Map<Integer, Long>> reset(ResetSpec spec) {
        return targetsOf(spec).thenCompose(targets -> {
            Topic topic = metadata.topic(spec.topic());
            if (topic == null) { // a built-in topic without messages, or a topic that has just been deleted
                return CompletableFuture.completedFuture(targets);
            }
            Map<OffsetKey, Long> offsets = new LinkedHashMap<>();
            targets.forEach(
                    (queueId, offset) -> offsets.put(new OffsetKey(spec.group(), spec.topic(), queueId), offset));
            return delivery.resetOffsets(topic, offsets, fences.hasConsumers(spec.group(), spec.topic()))
                    .thenApply(done -> {
                        targets.keySet().forEach(queueId -> wakePulls.accept(spec.topic(), queueId));
                        members.announceReset(spec.group());
                        LOG.info(
                                "The group {} was reset in {} queue(s) of {}",
                                spec.group(),
                                targets.size(),
                                spec.topic());
                        return targets;
                    });
        });
    }

    /** Computes what {@link #reset} would set, and changes nothing. */
    public CompletableFuture<Map<Integer, Long>> targetsOf(ResetSpec spec) {
        TopicConfig topic = topics.require(spec.topic());
        groups.requireExisting(spec.group());
        if (spec.queueId() >= 0) {
            topics.requireQueue(topic, spec.queueId());
        }
        Map<Integer, CompletableFuture<Long>> searches = new LinkedHashMap<>();
        (spec.queueId() < 0 ? topics.queuesToConsume(topic) : IntStream.of(spec.queueId()))
                .forEach(queueId -> searches.put(queueId, targetIn(queueId, spec)));
        return CompletableFuture.allOf(searches.values().toArray(CompletableFuture<?>[]::new))
                .thenApply(done -> {
                    Map<Integer, Long> targets = new LinkedHashMap<>();
                    searches.forEach((queueId, search) -> targets.put(queueId, search.join()));
                    return targets;
                });
    }

    private CompletableFuture<Long> targetIn(int queueId, ResetSpec spec) {
        String topic = spec.topic();
        if (spec.offset() < 0 && spec.epochMillis() >= 0) {
            return reader.offsetAt(topic, queueId, spec.epochMillis(), false);
        }
        return reader.dispatchedMaxOffset(topic, queueId).thenApply(end -> {
            long start = reader.minOffset(topic, queueId);
            if (spec.offset() >= 0 && (spec.offset() < start || spec.offset() > end)) {
                throw new BrokerException(
                        Status.BAD_REQUEST,
                        "offset %d lies outside queue %d, which runs from %d to %d"
                                .formatted(spec.offset(), queueId, start, end));
            }
            return spec.offset() < 0 ? end : spec.offset();
        });
    }
}
