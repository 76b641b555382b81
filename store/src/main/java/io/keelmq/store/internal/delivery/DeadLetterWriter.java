package io.keelmq.store.internal.delivery;

import io.keelmq.message.internal.MessageDraft;
import io.keelmq.message.internal.MessageProperties;
import io.keelmq.message.internal.Names;
import io.keelmq.message.internal.PropertyBuffer;
import io.keelmq.message.internal.PropertyName;
import io.keelmq.message.internal.RecordView;
import io.keelmq.store.internal.read.DeadLetterReason;
import io.keelmq.store.internal.read.MessageLookup;
import io.keelmq.store.internal.read.SkippedMessage;
import io.keelmq.store.internal.state.Topic;
import io.keelmq.store.internal.support.StoreCounters;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Copies messages to a consumer group's dead-letter topic. Callers hold the delivery lock. */
public final class DeadLetterWriter {
    private static final Logger LOG = LoggerFactory.getLogger(DeadLetterWriter.class);

    private final DeliveryWriter deliveryWriter;
    private final RetryCopier copier;
    private final MessageLookup lookups;
    private final StoreCounters counters;

    public DeadLetterWriter(
            DeliveryWriter deliveryWriter, RetryCopier copier, MessageLookup lookups, StoreCounters counters) {
        this.deliveryWriter = deliveryWriter;
        this.copier = copier;
        this.lookups = lookups;
        this.counters = counters;
    }

    /** Returns the group's dead-letter topic, and creates it if needed. This needs no lock. */
    Topic topicOf(String group) throws IOException {
        return copier.groupTopic(Names.deadLetterTopic(group), 1);
    }

    /** Returns false if the message is too large even without the added properties. */
    boolean add(String group, MessageDraft message, DeadLetterReason reason) throws IOException {
        Topic topic = topicOf(group);
        PropertyBuffer properties = message.properties();
        properties
                .remove(MessageProperties.REAL_TOPIC)
                .remove(MessageProperties.REAL_QUEUE)
                .remove(MessageProperties.EXPIRES_AT);
        properties.put(PropertyName.DELAY.text(), 0).put(MessageProperties.DEAD_REASON, reason.name());
        boolean added = deliveryWriter.add(topic, 0, message);
        if (!added) { // only RocketMQ accepts messages that leave no room for them
            properties.remove(PropertyName.DELAY.text()).remove(MessageProperties.RETRY_TOPIC);
            added = deliveryWriter.add(topic, 0, message);
        }
        long count = added ? counters.addDeadLetter(group, reason.name()) : 0;
        if (Long.bitCount(count) == 1) {
            LOG.warn("{} message(s) have gone to {} in this run, for the reason {}", count, topic.name(), reason);
        }
        return added;
    }

    /** Adds a message unless it is already a dead letter. The group may read it again, for example after a crash. */
    void addOnce(String group, RecordView record, DeadLetterReason reason) throws IOException {
        if (record.topic().equals(Names.deadLetterTopic(group))) {
            return; // the group would read the copy too, and copy it again
        }
        MessageDraft message = copier.of(record);
        String id = message.properties().value(PropertyName.UNIQ_KEY);
        String origin = message.properties().value(MessageProperties.ORIGIN_MESSAGE_ID);
        boolean present = id != null
                && lookups.anyWithId(Names.deadLetterTopic(group), id, 0, letter -> {
                    String its = letter.properties().value(MessageProperties.ORIGIN_MESSAGE_ID);
                    return letter.position() > record.position() && (its == null || its.equals(origin));
                });
        if (!present) {
            deliveryWriter.requireSpace();
            if (!add(group, message, reason)) {
                LOG.error("The message at position {} is too large to become a dead letter", record.position());
            }
        }
    }

    CompletableFuture<Void> addAll(String group, List<SkippedMessage> messages) throws IOException {
        List<CompletableFuture<Void>> writes = new ArrayList<>();
        for (SkippedMessage skipped : messages) {
            byte[] record = lookups.byPosition(skipped.position()).orElse(null);
            if (record == null) {
                continue;
            }
            DeadLetterReason reason = skipped.reason();
            if (reason == null) {
                copier.forward(group, RecordView.of(record));
            } else {
                addOnce(group, RecordView.of(record), reason);
            }
            writes.add(deliveryWriter.write().durable());
        }
        return CompletableFuture.allOf(writes.toArray(CompletableFuture<?>[]::new));
    }
}
