package io.keelmq.client;

import org.jspecify.annotations.Nullable;

/** An operation failed. The message names the cause and, where there is one, the mend. It may quote a broker's text. */
public class KeelException extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** See {@link #isTemporary()}. */
    private final boolean temporary;

    /** Makes one, as a test of an application's error handling may want to. */
    public KeelException(String message, boolean temporary, @Nullable Throwable cause) {
        super(message, cause);
        this.temporary = temporary;
    }

    /** Whether the same call may succeed later, with nothing changed but the time. */
    public boolean isTemporary() {
        return temporary;
    }
}
