package io.keelmq.protocol.internal.request;

import io.keelmq.protocol.internal.frame.Fields;
import io.keelmq.protocol.internal.frame.Frame;

/** Asks for a group's members or, sent by the broker, says that they have changed. */
public record ConsumerGroupRequest(String group) {
    public static ConsumerGroupRequest decode(Fields fields) {
        return new ConsumerGroupRequest(fields.text("consumerGroup"));
    }

    public Frame encode(int code) {
        return Frame.request(code).field("consumerGroup", group);
    }
}
