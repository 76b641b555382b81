package io.keelmq.remoting.internal.send;

import io.keelmq.core.internal.send.RecallService;
import io.keelmq.core.internal.send.TimerId;
import io.keelmq.core.internal.session.RequestWeight;
import io.keelmq.protocol.internal.ProtocolException;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.request.RecallHandle;
import io.keelmq.protocol.internal.request.RecallRequest;
import io.keelmq.remoting.internal.connection.Request;

/** Serves the request that withdraws a timer message, by the handle that its send returned. */
public record RecallHandler(RecallService recalls, String brokerName) {
    public void recall(Request request) {
        RecallRequest recall = RecallRequest.decode(request.frame());
        recalls.checkAllowed(request.principal(), recall.topic());
        RecallHandle handle = RecallHandle.decode(recall.handle());
        if (!handle.topic().equals(recall.topic()) || !handle.brokerName().equals(brokerName)) {
            throw new ProtocolException(
                    ResponseCode.ILLEGAL_OPERATION, "the recall handle is for another topic or broker");
        }
        request.respondWhen(
                recalls.recall(request.principal(), new TimerId(handle.topic(), handle.id(), handle.timerOutMillis())),
                RequestWeight.LIGHT,
                recalled -> recalled
                        ? Frame.success().field("msgId", handle.id())
                        : Frame.response(ResponseCode.ILLEGAL_OPERATION)
                                .remark("the message was due already, or is unknown"));
    }
}
