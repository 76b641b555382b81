package io.keelmq.client;

import org.jspecify.annotations.Nullable;

/** Reports that a send has failed permanently: the producer will not retry it. */
public final class SendException extends KeelException {
    private static final long serialVersionUID = 1;

    /** See {@link #messageId()}. */
    private final String messageId;
    /** See {@link #mayBeStored()}. */
    private final boolean mayBeStored;

    /** Creates an exception. Applications can use this to test their error handling. */
    public SendException(
            String message, boolean temporary, String messageId, boolean mayBeStored, @Nullable Throwable cause) {
        super(message, temporary, cause);
        this.messageId = messageId;
        this.mayBeStored = mayBeStored;
    }

    /** Returns the id that every attempt used. Pass it to {@link Message.Builder#id} to resend the same message. */
    public String messageId() {
        return messageId;
    }

    /**
     * Returns false if no broker has the message, and true if an attempt had an unknown outcome, so that consumers may
     * still receive it.
     */
    public boolean mayBeStored() {
        return mayBeStored;
    }
}
