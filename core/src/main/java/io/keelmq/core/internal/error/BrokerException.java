package io.keelmq.core.internal.error;

import io.keelmq.store.internal.delivery.DeduplicatedSend;
import io.keelmq.store.internal.support.Refusal;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.concurrent.CompletionException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reports that the core refused a request. The message names the cause, and is safe to show to the client. */
public final class BrokerException extends RuntimeException {
    private static final long serialVersionUID = 1;
    private static final Logger LOG = LoggerFactory.getLogger(BrokerException.class);

    private final Status status;

    public BrokerException(Status status, String message) {
        super(message, null, false, false); // a refusal is no bug, so a stack trace would only cost time
        this.status = status;
    }

    /** Converts the store's refusal of an append. */
    public static BrokerException of(Refusal refusal) {
        return new BrokerException(statusOf(refusal.reason()), refusal.message());
    }

    /** Converts any failure of a core call. An unexpected one is logged, and its details are kept from the client. */
    public static BrokerException of(Throwable failure) {
        Throwable cause = unwrap(failure);
        if (cause instanceof BrokerException refusal) {
            return refusal;
        }
        if (cause instanceof DeduplicatedSend.RefusedException refused) {
            return new BrokerException(statusOf(refused.reason()), String.valueOf(refused.getMessage()));
        }
        if (cause instanceof IOException) {
            return new BrokerException(Status.UNAVAILABLE, String.valueOf(cause.getMessage()));
        }
        LOG.error("A request failed", cause);
        return new BrokerException(
                Status.INTERNAL_ERROR,
                "the broker failed with " + cause.getClass().getSimpleName() + "; its log has the details");
    }

    /** Removes the wrappers that futures and lambdas put around an exception. */
    public static Throwable unwrap(Throwable failure) {
        Throwable cause = failure;
        while ((cause instanceof CompletionException || cause instanceof UncheckedIOException)
                && cause.getCause() != null) {
            cause = cause.getCause();
        }
        return cause;
    }

    private static Status statusOf(Refusal.Reason reason) {
        return switch (reason) {
            case TOO_LARGE -> Status.MESSAGE_TOO_LARGE;
            case NO_SUCH_TOPIC -> Status.NO_SUCH_TOPIC;
            case DISK_FULL, STOPPED, NOT_LEADER -> Status.UNAVAILABLE;
        };
    }

    public Status status() {
        return status;
    }

    @Override
    public String getMessage() {
        return String.valueOf(super.getMessage());
    }
}
