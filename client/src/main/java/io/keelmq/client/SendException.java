package io.keelmq.client;

import org.jspecify.annotations.Nullable;

/** A send has failed for good: the producer makes no further attempt. */
public final class SendException extends KeelException {
    private static final long serialVersionUID = 1;

    /** See {@link #messageId()}. */
    private final String messageId;
    /** See {@link #mayBeStored()}. */
    private final boolean mayBeStored;

    /** Makes one, as a test of an application's error handling may want to. */
    public SendException(
            String message, boolean temporary, String messageId, boolean mayBeStored, @Nullable Throwable cause) {
        super(message, temporary, cause);
        this.messageId = messageId;
        this.mayBeStored = mayBeStored;
    }

    /** The id that every attempt had. Give it to {@link Message.Builder#id} to send the same message again. */
    public String messageId() {
        return messageId;
    }

    /** False if no broker has the message. True if an attempt got no clear answer, so consumers may still get it. */
    public boolean mayBeStored() {
        return mayBeStored;
    }
}
