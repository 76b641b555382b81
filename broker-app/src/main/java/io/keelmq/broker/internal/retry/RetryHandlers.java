package io.keelmq.broker.internal.retry;

import io.keelmq.broker.internal.groups.Groups;
import io.keelmq.broker.internal.network.Request;
import io.keelmq.broker.internal.network.Weight;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.request.SendBackRequest;
import io.keelmq.store.internal.delivery.Delivery;
import io.keelmq.store.internal.state.GroupConfig;
import java.util.Objects;

/** Takes a message back for a later attempt, or for the dead letters. */
public record RetryHandlers(Groups groups, Delivery delivery) {
    public void sendBack(Request request) {
        SendBackRequest back = SendBackRequest.decode(request.frame());
        GroupConfig group = groups.use(back.group());
        long position = back.position();
        request.answerWhen(
                delivery.sendBack(
                        group,
                        position,
                        back.delayLevel(),
                        Objects.requireNonNullElse(back.maxRetries(), group.maxRetries())),
                Weight.LIGHT,
                found -> found
                        ? Frame.success()
                        : Frame.response(ResponseCode.SYSTEM_ERROR)
                                .remark("no message starts at position " + position
                                        + " of the log; it may have expired"));
    }
}
