package io.keelmq.protocol.internal.request;

import io.keelmq.protocol.internal.frame.Fields;
import io.keelmq.protocol.internal.frame.Frame;

/** Any request whose only fields name a queue: its lowest or highest offset, its earliest store time. */
public record QueueRequest(String topic, int queueId) {
    public static QueueRequest decode(Fields fields) {
        return new QueueRequest(fields.text("topic"), fields.int32("queueId"));
    }

    public Frame encode(int code) {
        return Frame.request(code).field("topic", topic).field("queueId", queueId);
    }
}
