package io.keelmq.store.internal.state;

import io.keelmq.message.internal.Names;
import io.keelmq.message.internal.RecordLink;
import io.keelmq.message.internal.RecordView;
import io.keelmq.store.internal.config.DeliveryPolicy;

/**
 * Computes the last field of a message's ConsumeQueue entry, which RocketMQ calls tagsCode: the tag's hash, or the due
 * time of a delayed or pending record.
 */
public final class TagsCode {
    /** RocketMQ's topic for messages with a delay level. Level n is in queue n - 1. */
    public static final String DELAY_TOPIC = "SCHEDULE_TOPIC_XXXX";

    private TagsCode() {}

    /** Returns the field's value. A delayed message needs its due time there, or RocketMQ would deliver it at once. */
    public static long of(RecordView message) {
        String topic = message.topic();
        if (!topic.equals(DELAY_TOPIC)) {
            return topic.equals(Names.PENDING_TOPIC)
                    ? PendingRecord.dueOf(message)
                    : message.properties().tagHash();
        }
        // The entry must be reproducible from the log alone, so the configured levels play no part.
        return dueOfDelayed(message, DeliveryPolicy.DEFAULT.delayMillis(message.queueId() + 1L));
    }

    /**
     * A message that was handed back to RocketMQ has already waited for part of its delay, so it carries its due time.
     */
    public static long dueOfDelayed(RecordView message, long levelDelayMillis) {
        boolean handedBack = RecordLink.settledIdOf(message.link()) != RecordLink.NO_PENDING_ID;
        return handedBack ? PendingRecord.dueOf(message) : message.storeTimeMillis() + levelDelayMillis;
    }
}
