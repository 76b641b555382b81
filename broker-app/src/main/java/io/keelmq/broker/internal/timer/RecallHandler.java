package io.keelmq.broker.internal.timer;

import io.keelmq.broker.internal.network.Request;
import io.keelmq.broker.internal.network.Weight;
import io.keelmq.broker.internal.topics.Topics;
import io.keelmq.protocol.internal.ProtocolException;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.request.RecallHandle;
import io.keelmq.protocol.internal.request.RecallRequest;
import io.keelmq.store.internal.delivery.DeliveryService;

/** Withdraws a timer message by the handle that its send was answered with. */
public record RecallHandler(Topics topics, DeliveryService delivery, String brokerName, boolean enabled) {
    public void recall(Request request) {
        if (!enabled) {
            throw new ProtocolException(ResponseCode.NO_PERMISSION, "recallMessageEnable is false");
        }
        RecallRequest recall = RecallRequest.decode(request.frame());
        String topic = topics.require(recall.topic()).name();
        RecallHandle handle = RecallHandle.decode(recall.handle());
        if (!handle.topic().equals(topic) || !handle.brokerName().equals(brokerName)) {
            throw new ProtocolException(
                    ResponseCode.ILLEGAL_OPERATION, "the recall handle is for another topic or broker");
        }
        request.answerWhen(
                delivery.recall(topic, handle.id(), handle.timerOutMillis()),
                Weight.LIGHT,
                recalled -> recalled
                        ? Frame.success().field("msgId", handle.id())
                        : Frame.response(ResponseCode.ILLEGAL_OPERATION)
                                .remark("the message was due already, or is unknown"));
    }
}
