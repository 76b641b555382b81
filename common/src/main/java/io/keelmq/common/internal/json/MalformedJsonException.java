package io.keelmq.common.internal.json;

/** Says why a JSON body was refused. The message is meant for its sender. */
public final class MalformedJsonException extends RuntimeException {
    private static final long serialVersionUID = 1;

    MalformedJsonException(String message) {
        super(message, null, false, false);
    }
}
