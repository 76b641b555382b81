package io.keelmq.protocol.internal.request;

import io.keelmq.protocol.internal.frame.Fields;
import io.keelmq.protocol.internal.frame.Frame;

/** Any request whose only field is a topic: its route, its settings, deleting or purging it. */
public record TopicRequest(String topic) {
    public static TopicRequest decode(Fields fields) {
        return new TopicRequest(fields.text("topic"));
    }

    public Frame encode(int code) {
        return Frame.request(code).field("topic", topic);
    }
}
