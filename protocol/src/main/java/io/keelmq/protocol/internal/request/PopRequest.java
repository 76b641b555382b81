package io.keelmq.protocol.internal.request;

import io.keelmq.common.internal.model.Subscription;
import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.frame.Fields;
import io.keelmq.protocol.internal.frame.Frame;

/**
 * Encodes and decodes a pop: a request to lease messages, which stay invisible to the rest of the group for a time.
 *
 * @param queueId -1 for any queue
 * @param fromStart whether a new group starts at the earliest message
 * @param attemptId makes an ordered pop safe to retry; may be empty
 */
public record PopRequest(
        String group,
        Subscription subscription,
        int queueId,
        int maxMessages,
        long invisibleMillis,
        long pollMillis,
        boolean fromStart,
        boolean ordered,
        String attemptId) {
    public static PopRequest decode(Fields fields) {
        return new PopRequest(
                fields.text("consumerGroup"),
                new Subscription(
                        fields.text("topic"),
                        fields.text("exp", Subscription.ALL),
                        fields.text("expType", Subscription.TAG),
                        0),
                Math.max(-1, fields.int32("queueId")),
                fields.int32("maxMsgNums"),
                fields.int64("invisibleTime"),
                fields.int64("pollTime", 0),
                fields.int32("initMode", 0) == 0,
                fields.bool("order", false),
                fields.text("attemptId", ""));
    }

    public Frame encode(long nowMillis) {
        return Frame.request(RequestCode.POP)
                .field("consumerGroup", group)
                .field("topic", subscription.topic())
                .field("exp", subscription.expression())
                .field("expType", subscription.expressionType())
                .field("queueId", queueId)
                .field("maxMsgNums", maxMessages)
                .field("invisibleTime", invisibleMillis)
                .field("pollTime", pollMillis)
                .field("bornTime", nowMillis)
                .field("initMode", fromStart ? 0 : 1)
                .field("order", ordered)
                .field("attemptId", attemptId.isEmpty() ? null : attemptId);
    }
}
