package io.keelmq.protocol.internal.body;

import static io.keelmq.protocol.internal.body.JsonFields.either;

import com.alibaba.fastjson2.JSONObject;
import io.keelmq.protocol.internal.ProtocolException;
import io.keelmq.protocol.internal.request.PopHandle;
import io.keelmq.protocol.internal.request.PopSource;
import java.util.Base64;
import java.util.BitSet;
import java.util.List;

/**
 * Decodes a batch acknowledgement of messages that one pop leased from one queue.
 *
 * @param topic the topic that was popped, even if the messages came from its retry topic
 * @param offsets one bit per message, counted from {@code firstOffset}
 */
public record BatchAck(
        String group,
        String topic,
        PopSource source,
        int queueId,
        long firstOffset,
        BitSet offsets,
        long popTimeMillis,
        boolean ordered) {

    public static List<BatchAck> decode(byte[] body) {
        return JsonBody.decode(body, json -> JsonFields.objects(json, "acks", BatchAck::fromJson));
    }

    private static BatchAck fromJson(JSONObject json) {
        BitSet offsets;
        try {
            offsets = BitSet.valueOf(Base64.getDecoder().decode(JsonFields.text(json, either(json, "b", "bitSet"))));
        } catch (IllegalArgumentException e) {
            throw ProtocolException.invalidFormat("b in the body must be Base64");
        }
        return new BatchAck(
                JsonFields.text(json, either(json, "c", "consumerGroup")),
                JsonFields.text(json, either(json, "t", "topic")),
                PopSource.of(JsonFields.text(json, either(json, "r", "retry"), "0")),
                JsonFields.int32(json, either(json, "q", "queueId"), 0),
                JsonFields.int64(json, either(json, "so", "startOffset"), 0),
                offsets,
                JsonFields.int64(json, either(json, "pt", "popTime"), 0),
                JsonFields.int64(json, either(json, "rq", "reviveQueueId"), 0) == PopHandle.ORDERED);
    }
}
