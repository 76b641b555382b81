package io.keelmq.protocol.internal.request;

import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.frame.Fields;
import io.keelmq.protocol.internal.frame.Frame;

/**
 * Encodes and decodes a request for the offset of the first message stored at or after a time or, if {@code upper}, of
 * the last message stored at or before it.
 */
public record OffsetAtTimeRequest(String topic, int queueId, long epochMillis, boolean upper) {
    public static OffsetAtTimeRequest decode(Fields fields) {
        return new OffsetAtTimeRequest(
                fields.text("topic"),
                fields.int32("queueId"),
                fields.int64("timestamp"),
                "UPPER".equalsIgnoreCase(fields.find("boundaryType")));
    }

    public Frame encode() {
        return Frame.request(RequestCode.OFFSET_AT_TIME)
                .field("topic", topic)
                .field("queueId", queueId)
                .field("timestamp", epochMillis)
                .field("boundaryType", upper ? "UPPER" : "LOWER");
    }
}
