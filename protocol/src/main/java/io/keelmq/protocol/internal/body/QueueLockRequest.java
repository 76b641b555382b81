package io.keelmq.protocol.internal.body;

import com.alibaba.fastjson2.JSONObject;
import io.keelmq.protocol.internal.frame.Frame;
import java.util.List;

/** Locks queues for one member of a group, or frees them. */
public record QueueLockRequest(String group, String clientId, List<MessageQueue> queues) {
    public static QueueLockRequest decode(byte[] body) {
        return JsonBody.decode(
                body,
                json -> new QueueLockRequest(
                        JsonBody.text(json, "consumerGroup"),
                        JsonBody.text(json, "clientId"),
                        JsonBody.objects(json, "mqSet", MessageQueue::fromJson)));
    }

    public Frame encode(int code) {
        return Frame.request(code)
                .body(JsonBody.encode(JSONObject.of(
                        "clientId",
                        clientId,
                        "consumerGroup",
                        group,
                        "mqSet",
                        queues.stream().map(MessageQueue::toJson).toList())));
    }
}
