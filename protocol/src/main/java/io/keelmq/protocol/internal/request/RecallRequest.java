package io.keelmq.protocol.internal.request;

import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.frame.Fields;
import io.keelmq.protocol.internal.frame.Frame;

/** Encodes and decodes a request to cancel a delayed message. The handle is an encoded {@link RecallHandle}. */
public record RecallRequest(String topic, String handle) {
    public static RecallRequest decode(Fields fields) {
        return new RecallRequest(fields.text("topic"), fields.text("recallHandle"));
    }

    public Frame encode(String producerGroup) {
        return Frame.request(RequestCode.RECALL)
                .field("producerGroup", producerGroup)
                .field("topic", topic)
                .field("recallHandle", handle);
    }
}
