package io.keelmq.http.internal;

import com.alibaba.fastjson2.JSON;
import io.keelmq.core.internal.error.BrokerException;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.util.Map;

/** Holds the status and body of an HTTP response, and converts the core's refusals to HTTP statuses. */
@SuppressWarnings("ArrayRecordComponent") // never compared
record HttpResult(HttpResponseStatus status, String contentType, byte[] body) {
    static final String JSON_TYPE = "application/json; charset=utf-8";

    static HttpResult json(HttpResponseStatus status, Map<String, Object> json) {
        return new HttpResult(status, JSON_TYPE, JSON.toJSONBytes(json));
    }

    static HttpResult error(HttpResponseStatus status, String cause) {
        return json(status, Map.of("error", cause));
    }

    static HttpResult of(Throwable failure) {
        BrokerException refusal = BrokerException.of(failure);
        HttpResponseStatus status =
                switch (refusal.status()) {
                    case NOT_AUTHENTICATED -> HttpResponseStatus.UNAUTHORIZED;
                    case NOT_AUTHORIZED, FORBIDDEN, QUOTA_EXCEEDED -> HttpResponseStatus.FORBIDDEN;
                    case NOT_FOUND, NO_SUCH_TOPIC, NO_SUCH_GROUP, NO_SUCH_LEASE -> HttpResponseStatus.NOT_FOUND;
                    case BUSY, UNAVAILABLE -> HttpResponseStatus.SERVICE_UNAVAILABLE;
                    case INTERNAL_ERROR -> HttpResponseStatus.INTERNAL_SERVER_ERROR;
                    case MESSAGE_TOO_LARGE,
                            INVALID_MESSAGE,
                            INVALID_FILTER,
                            INVALID_ARGUMENT,
                            BAD_REQUEST,
                            NOT_SUPPORTED -> HttpResponseStatus.BAD_REQUEST;
                };
        return error(status, refusal.getMessage());
    }
}
