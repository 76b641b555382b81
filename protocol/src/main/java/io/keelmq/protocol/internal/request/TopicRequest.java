package io.keelmq.protocol.internal.request;

import io.keelmq.protocol.internal.frame.Fields;
import io.keelmq.protocol.internal.frame.Frame;

/** Encodes and decodes the requests that only name a topic: for its route or settings, or to delete or purge it. */
public record TopicRequest(String topic) {
    public static TopicRequest decode(Fields fields) {
        return new TopicRequest(fields.text("topic"));
    }

    public Frame encode(int code) {
        return Frame.request(code).field("topic", topic);
    }
}
