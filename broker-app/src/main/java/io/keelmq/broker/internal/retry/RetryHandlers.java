package io.keelmq.broker.internal.retry;

import io.keelmq.broker.internal.groups.Groups;
import io.keelmq.broker.internal.network.Request;
import io.keelmq.broker.internal.network.Weight;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.frame.Fields;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.store.internal.delivery.Delivery;
import io.keelmq.store.internal.state.GroupConfig;

/** Takes a message back for a later attempt, or for the dead letters. */
public record RetryHandlers(Groups groups, Delivery delivery) {
    public void sendBack(Request request) {
        Fields fields = request.frame();
        GroupConfig group = groups.use(fields.text("group"));
        long position = fields.int64("offset");
        request.answerWhen(
                delivery.sendBack(
                        group,
                        position,
                        fields.int32("delayLevel"),
                        fields.int32("maxReconsumeTimes", group.maxRetries())),
                Weight.LIGHT,
                found -> found
                        ? Frame.success()
                        : Frame.response(ResponseCode.SYSTEM_ERROR)
                                .remark("no message starts at position " + position
                                        + " of the log; it may have expired"));
    }
}
