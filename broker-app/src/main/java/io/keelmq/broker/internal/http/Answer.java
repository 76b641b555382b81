package io.keelmq.broker.internal.http;

import io.keelmq.broker.internal.network.Reply;
import io.keelmq.protocol.internal.ProtocolException;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.body.JsonBody;
import io.keelmq.protocol.internal.frame.Frame;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.util.Map;

/** What a request gets. */
@SuppressWarnings("ArrayRecordComponent") // never compared
record Answer(HttpResponseStatus status, String contentType, byte[] body) {
    static final String JSON_TYPE = "application/json; charset=utf-8";

    static Answer json(HttpResponseStatus status, Map<String, Object> json) {
        return new Answer(status, JSON_TYPE, JsonBody.encode(json));
    }

    static Answer error(HttpResponseStatus status, String cause) {
        return json(status, Map.of("error", cause));
    }

    static Answer of(Throwable failure) {
        Frame refusal = Reply.answerTo(failure);
        boolean expected = failure instanceof ProtocolException || failure.getCause() instanceof ProtocolException;
        HttpResponseStatus status =
                switch (refusal.code()) {
                    case ResponseCode.NOT_FOUND, ResponseCode.NO_SUCH_TOPIC, ResponseCode.NO_SUCH_GROUP ->
                        HttpResponseStatus.NOT_FOUND;
                    case ResponseCode.NO_PERMISSION -> HttpResponseStatus.FORBIDDEN;
                    case ResponseCode.SYSTEM_BUSY, ResponseCode.SERVICE_NOT_AVAILABLE ->
                        HttpResponseStatus.SERVICE_UNAVAILABLE;
                    case ResponseCode.SYSTEM_ERROR ->
                        expected ? HttpResponseStatus.BAD_REQUEST : HttpResponseStatus.INTERNAL_SERVER_ERROR;
                    default -> HttpResponseStatus.BAD_REQUEST;
                };
        return error(status, String.valueOf(refusal.remark()));
    }
}
