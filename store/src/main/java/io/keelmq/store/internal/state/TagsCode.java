package io.keelmq.store.internal.state;

import io.keelmq.message.internal.Names;
import io.keelmq.message.internal.RecordLink;
import io.keelmq.message.internal.RecordView;

/**
 * Computes the last field of a message's ConsumeQueue entry, which RocketMQ calls tagsCode: the tag's hash, or the due
 * time of a delayed or pending record.
 */
public final class TagsCode {
    /** RocketMQ's topic for messages with a delay level. Level n is in queue n - 1. */
    public static final String DELAY_TOPIC = "SCHEDULE_TOPIC_XXXX";

    /** The default of {@code messageDelayLevel}. */
    private static final int[] LEVEL_SECONDS = {
        1, 5, 10, 30, 60, 120, 180, 240, 300, 360, 420, 480, 540, 600, 1200, 1800, 3600, 7200
    };

    private TagsCode() {}

    /** Returns the field's value. A delayed message needs its due time there, or RocketMQ would deliver it at once. */
    public static long of(RecordView message) {
        String topic = message.topic();
        if (!topic.equals(DELAY_TOPIC)) {
            return topic.equals(Names.PENDING_TOPIC)
                    ? PendingRecord.dueOf(message)
                    : message.properties().tagHash();
        }
        int level = Math.max(0, Math.min(message.queueId(), LEVEL_SECONDS.length - 1));
        return dueOfDelayed(message, 1000L * LEVEL_SECONDS[level]);
    }

    /**
     * A message that was handed back to RocketMQ has already waited for part of its delay, so it carries its due time.
     */
    public static long dueOfDelayed(RecordView message, long levelDelayMillis) {
        boolean handedBack = RecordLink.settledIdOf(message.link()) != RecordLink.NO_PENDING_ID;
        return handedBack ? PendingRecord.dueOf(message) : message.storeTimeMillis() + levelDelayMillis;
    }
}
