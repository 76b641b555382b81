package io.keelmq.protocol.internal.body;

import com.alibaba.fastjson2.JSONObject;
import io.keelmq.protocol.internal.frame.Frame;
import java.util.List;

/**
 * Encodes and decodes a request to lock or unlock queues for one member of a consumer group.
 *
 * @param handOver a KeelMQ extension: the locks only make the next owner wait for a commit, so they end when their
 *     holder leaves the group
 */
public record QueueLockRequest(String group, String clientId, List<MessageQueue> queues, boolean handOver) {
    public QueueLockRequest(String group, String clientId, List<MessageQueue> queues) {
        this(group, clientId, queues, false);
    }

    public static QueueLockRequest decode(byte[] body) {
        return JsonBody.decode(
                body,
                json -> new QueueLockRequest(
                        JsonFields.text(json, "consumerGroup"),
                        JsonFields.text(json, "clientId"),
                        JsonFields.objects(json, "mqSet", MessageQueue::fromJson),
                        JsonFields.bool(json, "handOver")));
    }

    public Frame encode(int code) {
        return Frame.request(code)
                .body(JsonBody.encode(JSONObject.of(
                        "clientId",
                        clientId,
                        "consumerGroup",
                        group,
                        "handOver",
                        handOver,
                        "mqSet",
                        queues.stream().map(MessageQueue::toJson).toList())));
    }
}
