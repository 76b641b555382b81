package io.keelmq.protocol.internal.frame;

/** Reports bytes that are not a valid frame. No response is possible, so the connection is closed. */
public final class MalformedFrameException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public MalformedFrameException(String message) {
        super(message);
    }
}
