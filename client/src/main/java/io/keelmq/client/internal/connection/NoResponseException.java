package io.keelmq.client.internal.connection;

/** Reports that a server could not be reached, closed the connection or timed out. */
public final class NoResponseException extends ClientException {
    private static final long serialVersionUID = 1;

    private final boolean requestSent;

    public NoResponseException(String message, boolean requestSent) {
        super(message);
        this.requestSent = requestSent;
    }

    /** Returns whether the request was sent, in which case the server may have acted on it. */
    public boolean requestSent() {
        return requestSent;
    }

    @Override
    public boolean mayHaveStored() {
        return requestSent;
    }

    @Override
    public boolean isTemporary() {
        return true;
    }
}
