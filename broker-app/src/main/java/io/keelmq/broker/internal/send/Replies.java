package io.keelmq.broker.internal.send;

import io.keelmq.broker.internal.groups.Producers;
import io.keelmq.broker.internal.network.Connection;
import io.keelmq.broker.internal.network.Request;
import io.keelmq.commitlog.internal.disk.Time;
import io.keelmq.message.internal.Host;
import io.keelmq.message.internal.MessageDraft;
import io.keelmq.protocol.internal.ProtocolException;
import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.frame.FrameView;
import io.keelmq.protocol.internal.request.SendField;
import io.keelmq.protocol.internal.request.SendRequest;
import java.util.concurrent.CompletableFuture;

/** Takes a reply to the producer that is waiting for it. Any event loop. */
public record Replies(Producers producers, String replyTopic, Host storeHost, Time time) {
    private static final String REQUESTER = "REPLY_TO_CLIENT";

    /** Completes when the requester has it. */
    CompletableFuture<Void> push(Request request, String topic, int queueId, MessageDraft reply) {
        request.caller().requirePublish(replyTopic); // whichever topic it names, it goes to any client that it names
        String clientId = reply.properties().value(REQUESTER);
        Connection requester = clientId == null ? null : producers.ofClient(clientId);
        if (requester == null) {
            throw failure("the client that the property " + REQUESTER + " names is not connected");
        }
        FrameView send = request.frame();
        long nowMillis = time.epochMillis();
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
                .field("bornHost", request.connection().peer().toString())
                .field("storeHost", storeHost.toString())
                .field("storeTimestamp", nowMillis)
                .body(reply.copyBody());
        return requester.call(push).handle((answer, failure) -> {
            if (failure != null || answer.code() != ResponseCode.SUCCESS) {
                throw failure(
                        failure != null
                                ? String.valueOf(failure.getMessage())
                                : "the client answered with code " + answer.code());
            }
            return null;
        });
    }

    private static ProtocolException failure(String cause) {
        return new ProtocolException(ResponseCode.SYSTEM_ERROR, "the reply was not delivered: " + cause);
    }
}
