package io.keelmq.protocol.internal.request;

import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.frame.Fields;
import io.keelmq.protocol.internal.frame.Frame;

/**
 * Encodes and decodes a request to reset a consumer group's offsets in a topic, also while the group runs.
 *
 * @param queueId {@link #ALL_QUEUES}, or one queue
 * @param offset {@link #BY_TIME}, or the target offset
 * @param epochMillis {@link #TO_THE_END}, or the time of the first message to consume
 */
public record ResetOffsetsRequest(String group, String topic, int queueId, long offset, long epochMillis) {
    public static final int ALL_QUEUES = -1;
    public static final long BY_TIME = -1;
    public static final long TO_THE_END = -1;

    public static ResetOffsetsRequest decode(Fields fields) {
        return new ResetOffsetsRequest(
                fields.text("group"),
                fields.text("topic"),
                fields.int32("queueId", ALL_QUEUES),
                fields.int64("offset", BY_TIME),
                fields.int64("timestamp"));
    }

    public Frame encode() {
        return Frame.request(RequestCode.RESET_OFFSETS)
                .field("group", group)
                .field("topic", topic)
                .field("queueId", queueId)
                .field("offset", offset)
                .field("timestamp", epochMillis)
                .field("isForce", true);
    }
}
