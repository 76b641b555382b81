package io.keelmq.protocol.internal.body;

import com.alibaba.fastjson2.JSONObject;

/** One queue of one broker. */
public record MessageQueue(String topic, String brokerName, int queueId) {
    JSONObject toJson() {
        return JSONObject.of("brokerName", brokerName, "queueId", queueId, "topic", topic);
    }

    static MessageQueue fromJson(JSONObject json) {
        return new MessageQueue(
                JsonBody.text(json, "topic"), JsonBody.text(json, "brokerName"), JsonBody.int32(json, "queueId"));
    }
}
