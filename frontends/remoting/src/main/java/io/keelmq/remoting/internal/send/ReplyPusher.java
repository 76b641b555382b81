package io.keelmq.remoting.internal.send;

import io.keelmq.core.internal.error.BrokerException;
import io.keelmq.core.internal.error.Status;
import io.keelmq.core.internal.send.ReplyDelivery;
import io.keelmq.message.internal.Host;
import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.frame.FrameView;
import io.keelmq.protocol.internal.request.SendField;
import io.keelmq.protocol.internal.request.SendRequest;
import io.keelmq.remoting.internal.connection.RemotingConnection;

/** Pushes the reply of a request-reply exchange to the RocketMQ client that is waiting for it. */
public record ReplyPusher(Host storeHost) {
    /** The delivery reads the frame, so the core must start it before the handler returns. */
    ReplyDelivery deliveryOf(FrameView send, Host sender) {
        return (requester, topic, queueId, reply) -> {
            long nowMillis = System.currentTimeMillis();
            Frame push = Frame.request(RequestCode.PUSH_REPLY)
                    .field("producerGroup", SendField.PRODUCER_GROUP.text(send))
                    .field("topic", topic)
                    .field("defaultTopic", SendRequest.TEMPLATE_TOPIC)
                    .field("defaultTopicQueueNums", SendField.NEW_TOPIC_QUEUES.int32(send, 0))
                    .field("queueId", queueId)
                    .field("sysFlag", reply.sysFlag())
                    .field("bornTimestamp", SendField.BORN_TIME.int64(send))
                    .field("flag", SendField.FLAG.int32(send))
                    .field(
                            "properties",
                            reply.properties().put("PUSH_REPLY_TIME", nowMillis).text())
                    .field("reconsumeTimes", reply.reconsumeTimes())
                    .field("unitMode", false)
                    .field("bornHost", sender.toString())
                    .field("storeHost", storeHost.toString())
                    .field("storeTimestamp", nowMillis)
                    .body(reply.copyBody());
            return RemotingConnection.of(requester).call(push).handle((response, failure) -> {
                if (failure != null || response.code() != ResponseCode.SUCCESS) {
                    String cause = failure != null
                            ? failure.getMessage()
                            : "the client responded with code " + response.code();
                    throw new BrokerException(Status.BAD_REQUEST, "the reply was not delivered: " + cause);
                }
                return null;
            });
        };
    }
}
