package io.keelmq.remoting.internal.send;

import io.keelmq.core.internal.send.SendService;
import io.keelmq.message.internal.Host;
import io.keelmq.message.internal.MessageDraft;
import io.keelmq.message.internal.PropertyBuffer;
import io.keelmq.message.internal.PropertyName;
import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.frame.FrameView;
import io.keelmq.protocol.internal.request.SendField;
import io.keelmq.protocol.internal.request.SendResponse;
import io.keelmq.remoting.internal.connection.Request;
import io.keelmq.remoting.internal.connection.RequestHandler;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;

/** Decodes the sends of one event loop in place, and passes them to the core. A plain send allocates nothing. */
public final class SendHandler implements RequestHandler {
    private final SendService sends;
    private final SendResponder responder;
    private final ReplyPusher replies;
    /** The properties that RocketMQ's clients expect a broker to add. */
    private final PropertyBuffer brokerProperties;

    private final SendHeader header = new SendHeader();
    private final MessageDraft draft = new MessageDraft();
    private final BatchEntries entries;

    public SendHandler(SendService sends, SendResponder responder, ReplyPusher replies, String clusterName) {
        this.sends = sends;
        this.responder = responder;
        this.replies = replies;
        entries = new BatchEntries(draft, responder.maxMessagesPerSend());
        brokerProperties = new PropertyBuffer()
                .addAll(new TreeMap<>(Map.of(
                        PropertyName.CLUSTER.text(),
                        clusterName,
                        PropertyName.MSG_REGION.text(),
                        SendResponse.REGION,
                        PropertyName.TRACE_ON.text(),
                        "true")));
    }

    @Override
    public void handle(Request request) {
        FrameView frame = request.frame();
        header.wrap(frame, request.isRepeated());
        decodeMessage(frame, request.connection().peer());
        CompletableFuture<Void> topicCreation;
        if (SendField.BATCH.isTrue(frame)) {
            topicCreation = sends.sendBatch(request.session(), header, draft, entries.wrap(frame), responder);
        } else if (frame.code() == RequestCode.SEND_REPLY || frame.code() == RequestCode.SEND_REPLY_LONG_NAMES) {
            topicCreation = sends.sendReply(
                    request.session(),
                    header,
                    addBrokerProperties(),
                    replies.deliveryOf(frame, request.connection().peer()),
                    responder);
        } else {
            topicCreation = sends.send(request.session(), header, addBrokerProperties(), responder);
        }
        if (topicCreation != null) {
            request.retryAfter(topicCreation);
        }
    }

    private void decodeMessage(FrameView frame, Host peer) {
        BatchEntries.requireBody(frame.bodyBytes());
        PropertyBuffer properties = draft.properties().clear();
        int field = SendField.PROPERTIES.indexIn(frame);
        if (field != FrameView.ABSENT) {
            properties.addAll(frame.bytes(), frame.valueFrom(field), frame.valueTo(field) - frame.valueFrom(field));
        }
        draft.sysFlag(SendField.SYS_FLAG.int32(frame))
                .born(SendField.BORN_TIME.int64(frame), peer)
                .flag(SendField.FLAG.int32(frame))
                .reconsumeTimes(SendField.RECONSUME_TIMES.int32(frame, 0))
                .body(frame.source(), frame.bodyAt(), frame.bodyBytes());
    }

    private MessageDraft addBrokerProperties() {
        PropertyBuffer properties = draft.properties();
        if (properties.has(PropertyName.CLUSTER)) { // a message that is sent again must not grow each time
            brokerProperties.toMap().keySet().forEach(properties::remove);
        }
        properties.addAll(brokerProperties);
        return draft;
    }
}
