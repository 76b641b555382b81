package io.keelmq.protocol.internal.request;

import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.frame.Fields;
import io.keelmq.protocol.internal.frame.Frame;

/**
 * Encodes and decodes a request to acknowledge a popped message or to change its invisible time.
 *
 * @param topic the topic that holds the message, which may be the group's retry topic
 * @param handle an encoded {@link PopHandle}
 */
public record LeaseRequest(String group, String topic, int queueId, long offset, String handle) {
    public static LeaseRequest decode(Fields fields) {
        return new LeaseRequest(
                fields.text("consumerGroup"),
                fields.text("topic"),
                fields.int32("queueId"),
                fields.int64("offset"),
                fields.text("extraInfo"));
    }

    public Frame encodeAck() {
        return encode(RequestCode.ACK);
    }

    public Frame encodeChange(long invisibleMillis) {
        return encode(RequestCode.CHANGE_INVISIBLE_TIME).field("invisibleTime", invisibleMillis);
    }

    private Frame encode(int code) {
        return Frame.request(code)
                .field("consumerGroup", group)
                .field("topic", topic)
                .field("queueId", queueId)
                .field("offset", offset)
                .field("extraInfo", handle);
    }
}
