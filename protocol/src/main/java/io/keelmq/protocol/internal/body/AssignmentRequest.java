package io.keelmq.protocol.internal.body;

import com.alibaba.fastjson2.JSONObject;
import java.util.List;
import java.util.Map;

/** Decodes a consumer's request for a server-side queue assignment, and encodes the response. */
public record AssignmentRequest(String clientId, String group, String topic, boolean broadcasting, String strategy) {
    public static AssignmentRequest decode(byte[] body) {
        return JsonBody.decode(
                body,
                json -> new AssignmentRequest(
                        JsonFields.text(json, "clientId"),
                        JsonFields.text(json, "consumerGroup"),
                        JsonFields.text(json, "topic"),
                        Heartbeat.ConsumerData.isBroadcasting(json),
                        JsonFields.text(json, "strategyName", "AVG")));
    }

    public static byte[] encodeResponse(List<MessageQueue> queues, boolean pop) {
        return JsonBody.encode(JSONObject.of(
                "messageQueueAssignments",
                queues.stream()
                        .map(queue -> JSONObject.of("messageQueue", queue.toJson(), "mode", pop ? "POP" : "PULL"))
                        .toList()));
    }

    /** Encodes the response that tells a consumer to keep its current assignment. */
    public static byte[] encodeUnchangedResponse() {
        return JsonBody.encode(Map.of());
    }
}
