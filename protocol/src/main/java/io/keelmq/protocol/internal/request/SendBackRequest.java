package io.keelmq.protocol.internal.request;

import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.frame.Fields;
import io.keelmq.protocol.internal.frame.Frame;
import org.jspecify.annotations.Nullable;

/**
 * Encodes and decodes the request with which a consumer returns a failed message to the broker for a later retry.
 *
 * @param delayLevel 0 to back off further with each attempt, or {@link #DEAD_LETTER}
 * @param maxRetries null for the group's limit
 */
public record SendBackRequest(
        String group,
        long position,
        int delayLevel,
        @Nullable Integer maxRetries) {
    /** The delay level that makes the message a dead letter at once. */
    public static final int DEAD_LETTER = -1;

    public static SendBackRequest decode(Fields fields) {
        return new SendBackRequest(
                fields.text("group"),
                fields.int64("offset"),
                fields.int32("delayLevel"),
                fields.text("maxReconsumeTimes", "").isEmpty() ? null : fields.int32("maxReconsumeTimes"));
    }

    /** Includes the topic, because RocketMQ counts dead letters by topic and fails without it. */
    public Frame encode(String topic, String messageId) {
        return Frame.request(RequestCode.SEND_BACK)
                .field("originTopic", topic)
                .field("originMsgId", messageId)
                .field("group", group)
                .field("offset", position)
                .field("delayLevel", delayLevel)
                .field("maxReconsumeTimes", maxRetries == null ? null : maxRetries.toString());
    }
}
