package io.keelmq.client.internal.admin;

import io.keelmq.client.internal.connection.ClientException;

/** This broker lacks what an operation is about, or is no KeelMQ. Another may do better. */
public final class NotHereException extends ClientException {
    private static final long serialVersionUID = 1;

    private final boolean foreign;

    NotHereException(String message, boolean foreign) {
        super(message);
        this.foreign = foreign;
    }

    /** Whether it is no KeelMQ. */
    public boolean isForeign() {
        return foreign;
    }
}
