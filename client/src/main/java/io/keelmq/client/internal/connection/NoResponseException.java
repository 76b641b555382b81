package io.keelmq.client.internal.connection;

/** The peer could not be reached, closed the connection or took too long. */
public final class NoResponseException extends ClientException {
    private static final long serialVersionUID = 1;

    private final boolean requestSent;

    public NoResponseException(String message, boolean requestSent) {
        super(message);
        this.requestSent = requestSent;
    }

    /** If true, the peer may have acted on the request. */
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
