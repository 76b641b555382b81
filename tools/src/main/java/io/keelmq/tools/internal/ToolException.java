package io.keelmq.tools.internal;

/** Reports an expected failure of a command. The tool prints the message as one line and exits with 1. */
public final class ToolException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public ToolException(String message) {
        super(message);
    }

    public ToolException(String message, Throwable cause) {
        super(message, cause);
    }
}
