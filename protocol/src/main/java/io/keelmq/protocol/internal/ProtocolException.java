package io.keelmq.protocol.internal;

/**
 * Reports that a well-formed frame cannot be served. A server responds with this exception's code, and its message as
 * the remark.
 */
public final class ProtocolException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final int code;

    public ProtocolException(int code, String remark) {
        super(remark, null, false, false); // no stack trace, because the error is the peer's
        this.code = code;
    }

    /** Reports a missing or malformed field or body. RocketMQ responds to those with a system error. */
    public static ProtocolException invalidFormat(String remark) {
        return new ProtocolException(ResponseCode.SYSTEM_ERROR, remark);
    }

    public int code() {
        return code;
    }

    public String remark() {
        return String.valueOf(getMessage());
    }
}
