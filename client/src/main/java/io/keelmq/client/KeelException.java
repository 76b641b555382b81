package io.keelmq.client;

import io.keelmq.client.internal.connection.ErrorResponseException;
import io.keelmq.client.internal.connection.NoResponseException;
import io.keelmq.client.internal.connection.NotFoundException;
import io.keelmq.client.internal.connection.UnsupportedException;
import org.jspecify.annotations.Nullable;

/**
 * Reports that an SDK operation has failed. The message names the cause and, where possible, the fix. It may quote text
 * from a broker.
 */
public class KeelException extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** Classifies a failure, for callers that handle some kinds differently. Later versions may add constants. */
    public enum Reason {
        /** No connection could be made, so the request was not sent. */
        UNREACHABLE,
        /** The request was sent but no response came, so the broker may have acted on it. */
        NO_RESPONSE,
        /** The topic, consumer group, broker or other object does not exist. */
        NOT_FOUND,
        /** The broker lacks the feature, usually because it is not KeelMQ. */
        UNSUPPORTED,
        /** The broker or name service responded with an error code. */
        REJECTED,
        /** Any other failure. */
        OTHER
    }

    /** See {@link #isTemporary()}. */
    private final boolean temporary;

    /** Creates an exception. Applications can use this to test their error handling. */
    public KeelException(String message, boolean temporary, @Nullable Throwable cause) {
        super(message, cause);
        this.temporary = temporary;
    }

    /** Returns whether retrying the same call later may succeed. */
    public boolean isTemporary() {
        return temporary;
    }

    /** Returns the kind of failure. */
    public Reason reason() {
        Throwable cause = getCause();
        if (cause instanceof NoResponseException failure) {
            return failure.requestSent() ? Reason.NO_RESPONSE : Reason.UNREACHABLE;
        }
        if (cause instanceof NotFoundException) {
            return Reason.NOT_FOUND;
        }
        if (cause instanceof UnsupportedException) {
            return Reason.UNSUPPORTED;
        }
        return cause instanceof ErrorResponseException ? Reason.REJECTED : Reason.OTHER;
    }
}
