package io.keelmq.protocol.internal.request;

import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.frame.Fields;
import io.keelmq.protocol.internal.frame.Frame;

/** Encodes and decodes a request to commit a consumer group's offset in one queue. */
public record CommitOffsetRequest(String group, String topic, int queueId, long offset) {
    public static CommitOffsetRequest decode(Fields fields) {
        return new CommitOffsetRequest(
                fields.text("consumerGroup"),
                fields.text("topic"),
                fields.int32("queueId"),
                fields.int64("commitOffset"));
    }

    public Frame encode() {
        return Frame.request(RequestCode.COMMIT_OFFSET)
                .field("consumerGroup", group)
                .field("topic", topic)
                .field("queueId", queueId)
                .field("commitOffset", offset);
    }
}
