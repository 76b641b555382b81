package io.keelmq.protocol.internal;

/** A sound frame that cannot be acted on. A server answers with the code, and with the message as the remark. */
public final class ProtocolException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final int code;

    public ProtocolException(int code, String remark) {
        super(remark, null, false, false); // the peer's mistake: our stack says nothing about it
        this.code = code;
    }

    /** A field or body that is missing or cannot be read, which RocketMQ answers as a system error. */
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
