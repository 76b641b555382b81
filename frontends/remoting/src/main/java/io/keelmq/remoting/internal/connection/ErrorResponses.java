package io.keelmq.remoting.internal.connection;

import io.keelmq.core.internal.error.BrokerException;
import io.keelmq.core.internal.error.Status;
import io.keelmq.protocol.internal.ProtocolException;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.frame.Frame;

/** Converts failures to the response codes of the remoting protocol. */
public final class ErrorResponses {
    private ErrorResponses() {}

    public static Frame of(Throwable failure) {
        if (BrokerException.unwrap(failure) instanceof ProtocolException refusal) {
            return Frame.response(refusal.code()).remark(refusal.remark());
        }
        BrokerException refusal = BrokerException.of(failure);
        return Frame.response(codeOf(refusal.status())).remark(refusal.getMessage());
    }

    private static int codeOf(Status status) {
        return switch (status) {
            case NOT_AUTHENTICATED, NOT_AUTHORIZED, FORBIDDEN, QUOTA_EXCEEDED -> ResponseCode.NO_PERMISSION;
            case BUSY -> ResponseCode.SYSTEM_BUSY;
            case UNAVAILABLE -> ResponseCode.SERVICE_NOT_AVAILABLE;
            case NO_SUCH_TOPIC -> ResponseCode.NO_SUCH_TOPIC;
            case NO_SUCH_GROUP -> ResponseCode.NO_SUCH_GROUP;
            case NO_SUCH_LEASE -> ResponseCode.NO_MESSAGE;
            case NOT_FOUND -> ResponseCode.NOT_FOUND;
            case MESSAGE_TOO_LARGE, INVALID_MESSAGE -> ResponseCode.MESSAGE_ILLEGAL;
            case INVALID_FILTER -> ResponseCode.BAD_SUBSCRIPTION;
            case INVALID_ARGUMENT -> ResponseCode.INVALID_PARAMETER;
            case NOT_SUPPORTED -> ResponseCode.NOT_SUPPORTED;
            case BAD_REQUEST, INTERNAL_ERROR -> ResponseCode.SYSTEM_ERROR;
        };
    }
}
