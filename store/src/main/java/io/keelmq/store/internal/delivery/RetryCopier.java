package io.keelmq.store.internal.delivery;

import io.keelmq.message.internal.MessageDraft;
import io.keelmq.message.internal.MessageProperties;
import io.keelmq.message.internal.NameEscapes;
import io.keelmq.message.internal.Names;
import io.keelmq.message.internal.PropertyBuffer;
import io.keelmq.message.internal.RecordView;
import io.keelmq.store.internal.metadata.ConsumerOffsets;
import io.keelmq.store.internal.metadata.MetadataStore;
import io.keelmq.store.internal.read.TimeToLive;
import io.keelmq.store.internal.state.OffsetKey;
import io.keelmq.store.internal.state.Topic;
import io.keelmq.store.internal.state.TopicConfig;
import java.io.IOException;

/**
 * Copies a failed message for a retry or a dead letter, and creates the consumer group's retry and dead-letter topics.
 * Callers hold the delivery lock while they copy.
 */
public final class RetryCopier {
    private final DeliveryWriter deliveryWriter;
    private final MetadataStore metadata;

    private final ConsumerOffsets offsets;
    private final TimeToLive timeToLive;
    private final MessageDraft message = new MessageDraft();

    public RetryCopier(
            DeliveryWriter deliveryWriter, MetadataStore metadata, ConsumerOffsets offsets, TimeToLive timeToLive) {

        this.deliveryWriter = deliveryWriter;
        this.metadata = metadata;

        this.offsets = offsets;
        this.timeToLive = timeToLive;
    }

    /**
     * Returns a copy that is valid until the next call. The next write uses the flush mode of the message's original
     * topic.
     */
    MessageDraft of(RecordView record) {
        PropertyBuffer properties = message.copyFrom(record).properties();
        String offsetId = record.storeHost().offsetId(record.position());
        if (record.topic().startsWith(Names.RETRY_PREFIX)) {
            properties
                    .putIfAbsent(MessageProperties.RETRY_TOPIC, NameEscapes.escape(record.topic()))
                    .putIfAbsent(MessageProperties.ORIGIN_MESSAGE_ID, offsetId);
        } else { // a forwarded message or a dead letter may still have these from an earlier delivery
            properties
                    .putName(MessageProperties.RETRY_TOPIC, record.topic())
                    .put(MessageProperties.ORIGIN_MESSAGE_ID, offsetId);
        }
        timeToLive.passOn(record, message);
        keepDurability(message);
        return message;
    }

    /** Adds a copy to the group's retry topic for immediate delivery, without counting it as a retry. */
    void forward(String group, RecordView record) throws IOException {
        deliveryWriter.requireSpace();
        Topic topic = retryTopic(group, Names.retryTopic(group));
        MessageDraft copy = of(record);
        // With these properties it could be mistaken for another group's POP retry.
        copy.properties().remove(MessageProperties.ORIGIN_GROUP).remove(MessageProperties.FIRST_POP_TIME);
        if (!deliveryWriter.add(topic, 0, copy)) {
            throw new IOException("the message at position " + record.position() + " is too large to be copied");
        }
    }

    void keepDurability(MessageDraft copy) {
        String origin = copy.properties().name(MessageProperties.RETRY_TOPIC);
        deliveryWriter.matchDurabilityOf(origin == null ? null : metadata.topic(origin));
    }

    /** Returns the topic, and creates it if needed. Throws if the name is too long. */
    Topic groupTopic(String name, int queues) throws IOException {
        Topic topic = metadata.topic(name);
        return topic != null ? topic : metadata.createTopicIfAbsent(TopicConfig.of(name, queues));
    }

    /**
     * Like {@link #groupTopic}, for retries that go to queue 0. The group gets an offset there, so that they count as
     * its lag.
     */
    Topic retryTopic(String group, String name) throws IOException {
        Topic topic = groupTopic(name, 1);
        offsets.startAtZeroIfAbsent(new OffsetKey(group, name, 0), topic);
        return topic;
    }
}
