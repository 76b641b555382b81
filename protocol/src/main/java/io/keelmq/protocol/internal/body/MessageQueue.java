package io.keelmq.protocol.internal.body;

import com.alibaba.fastjson2.JSONObject;

/** Identifies one queue of one broker in JSON bodies, like RocketMQ's class of the same name. */
public record MessageQueue(String topic, String brokerName, int queueId) {
    JSONObject toJson() {
        return JSONObject.of("brokerName", brokerName, "queueId", queueId, "topic", topic);
    }

    static MessageQueue fromJson(JSONObject json) {
        return new MessageQueue(
                JsonFields.text(json, "topic"),
                JsonFields.text(json, "brokerName", ""),
                JsonFields.int32(json, "queueId", 0));
    }
}
