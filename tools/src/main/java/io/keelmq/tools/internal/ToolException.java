package io.keelmq.tools.internal;

/** A failure whose message is all that the user needs: {@link Tool} prints it as one line and exits with 1. */
public final class ToolException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public ToolException(String message) {
        super(message);
    }

    public ToolException(String message, Throwable cause) {
        super(message, cause);
    }
}
