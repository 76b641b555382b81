package io.keelmq.client.internal.connection;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** A failure whose message names the cause and, where there is one, the mend. It may quote a peer's text. */
public class ClientException extends IOException {
    private static final long serialVersionUID = 1;

    public ClientException(String message) {
        super(message);
    }

    public ClientException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }

    /** Whether the same request may succeed later, with nothing changed but the time. */
    public boolean isTemporary() {
        return false;
    }

    /** Whether a send that has failed so may have stored its messages all the same. */
    public boolean mayHaveStored() {
        return true;
    }
}
