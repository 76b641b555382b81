package io.keelmq.protocol.internal.frame;

/** Bytes that are no frame. Nothing can be answered, so the connection is closed. */
public final class MalformedFrameException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public MalformedFrameException(String message) {
        super(message);
    }
}
