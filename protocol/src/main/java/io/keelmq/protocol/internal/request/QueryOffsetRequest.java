package io.keelmq.protocol.internal.request;

import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.frame.Fields;
import io.keelmq.protocol.internal.frame.Frame;

/**
 * Encodes and decodes a request for a consumer group's committed offset.
 *
 * @param zeroIfNotFound whether a group without an offset gets 0 instead of "not found", if the queue's first message
 *     is recent
 */
public record QueryOffsetRequest(String group, String topic, int queueId, boolean zeroIfNotFound) {
    public static QueryOffsetRequest decode(Fields fields) {
        return new QueryOffsetRequest(
                fields.text("consumerGroup"),
                fields.text("topic"),
                fields.int32("queueId"),
                fields.bool("setZeroIfNotFound", true));
    }

    public Frame encode() {
        return Frame.request(RequestCode.QUERY_OFFSET)
                .field("consumerGroup", group)
                .field("topic", topic)
                .field("queueId", queueId)
                .field("setZeroIfNotFound", zeroIfNotFound);
    }
}
