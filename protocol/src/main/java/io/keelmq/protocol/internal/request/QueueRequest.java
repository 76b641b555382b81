package io.keelmq.protocol.internal.request;

import io.keelmq.protocol.internal.frame.Fields;
import io.keelmq.protocol.internal.frame.Frame;

/**
 * Encodes and decodes the requests that only name a queue: for its lowest offset, highest offset or earliest store
 * time.
 */
public record QueueRequest(String topic, int queueId) {
    public static QueueRequest decode(Fields fields) {
        return new QueueRequest(fields.text("topic"), fields.int32("queueId"));
    }

    public Frame encode(int code) {
        return Frame.request(code).field("topic", topic).field("queueId", queueId);
    }
}
