package io.keelmq.transport.internal;

/** Reports bytes that are not a frame of the connection's protocol. The connection is closed with this message. */
public final class FramingException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public FramingException(String message) {
        super(message, null, false, false);
    }
}
