package io.keelmq.protocol.internal.body;

import com.alibaba.fastjson2.JSONObject;
import io.keelmq.protocol.internal.ProtocolException;
import io.keelmq.protocol.internal.request.PopHandle;
import io.keelmq.protocol.internal.request.PopSource;
import java.util.Base64;
import java.util.BitSet;
import java.util.List;

/**
 * Acknowledges messages that one pop took from one queue.
 *
 * @param topic the topic that was popped, also if they came from its retry topic
 * @param offsets a bit for each, counted from {@code firstOffset}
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
        return JsonBody.decode(body, json -> JsonBody.objects(json, "acks", BatchAck::fromJson));
    }

    private static BatchAck fromJson(JSONObject json) {
        BitSet offsets;
        try {
            offsets = BitSet.valueOf(Base64.getDecoder().decode(JsonBody.text(json, "b")));
        } catch (IllegalArgumentException e) {
            throw ProtocolException.unreadable("b in the body must be Base64");
        }
        return new BatchAck(
                JsonBody.text(json, "c"),
                JsonBody.text(json, "t"),
                PopSource.of(JsonBody.text(json, "r", "0")),
                JsonBody.int32(json, "q"),
                JsonBody.int64(json, "so", 0),
                offsets,
                JsonBody.int64(json, "pt", 0),
                JsonBody.int64(json, "rq", 0) == PopHandle.ORDERED);
    }
}
