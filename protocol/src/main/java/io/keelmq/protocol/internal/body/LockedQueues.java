package io.keelmq.protocol.internal.body;

import com.alibaba.fastjson2.JSONObject;
import java.util.List;

/** Encodes and decodes the response to a queue lock request: the queues that the caller now holds. */
public record LockedQueues(List<MessageQueue> queues) {
    public static LockedQueues decode(byte[] body) {
        return JsonBody.decode(
                body, json -> new LockedQueues(JsonFields.objects(json, "lockOKMQSet", MessageQueue::fromJson)));
    }

    public byte[] encode() {
        return JsonBody.encode(JSONObject.of(
                "lockOKMQSet", queues.stream().map(MessageQueue::toJson).toList()));
    }
}
