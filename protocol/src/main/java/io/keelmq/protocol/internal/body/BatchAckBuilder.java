package io.keelmq.protocol.internal.body;

import com.alibaba.fastjson2.JSONObject;
import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.request.PopSource;
import java.util.Base64;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Builds one request that acknowledges many popped messages. A broker reads it as a list of {@link BatchAck}. */
public final class BatchAckBuilder {
    /** A filter can leave wide gaps between a pop's messages, and each skipped offset would cost a bit. */
    private static final int MAX_BITS = 4096;

    /**
     * Holds what the messages that one pop leased from one queue have in common.
     *
     * @param topic the topic that was popped, even if the messages came from its retry topic
     */
    public record Pop(
            String group,
            String topic,
            PopSource source,
            int queueId,
            long firstOffset,
            long popTimeMillis,
            long invisibleMillis,
            long reviveQueue) {}

    private final Map<Pop, BitSet> offsets = new LinkedHashMap<>();

    /** Returns false, and adds nothing, if the offset is too far from the pop's first. */
    public boolean add(Pop pop, long offset) {
        long bit = offset - pop.firstOffset();
        if (bit < 0 || bit >= MAX_BITS) {
            return false;
        }
        offsets.computeIfAbsent(pop, key -> new BitSet()).set((int) bit);
        return true;
    }

    public Frame build(String brokerName) {
        List<JSONObject> acks = offsets.entrySet().stream()
                .map(ack -> toJson(ack.getKey(), ack.getValue()))
                .toList();
        return Frame.request(RequestCode.BATCH_ACK)
                .body(JsonBody.encode(Map.of("brokerName", brokerName, "acks", acks)));
    }

    private static JSONObject toJson(Pop pop, BitSet bits) {
        return new JSONObject()
                .fluentPut("c", pop.group())
                .fluentPut("t", pop.topic())
                .fluentPut("r", pop.source().marker())
                .fluentPut("q", pop.queueId())
                .fluentPut("so", pop.firstOffset())
                .fluentPut("rq", pop.reviveQueue())
                .fluentPut("pt", pop.popTimeMillis())
                .fluentPut("it", pop.invisibleMillis())
                .fluentPut("b", Base64.getEncoder().encodeToString(bits.toByteArray()));
    }
}
