package io.keelmq.client.internal.connection;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Reports a failure inside the SDK, and becomes a {@code KeelException} at the API. The message names the cause and,
 * where possible, the fix. It may quote text from a server.
 */
public class ClientException extends IOException {
    private static final long serialVersionUID = 1;

    public ClientException(String message) {
        super(message);
    }

    public ClientException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }

    /** Returns whether retrying the same request later may succeed. */
    public boolean isTemporary() {
        return false;
    }

    /** Returns whether a send that failed with this exception may have stored its messages anyway. */
    public boolean mayHaveStored() {
        return true;
    }
}
