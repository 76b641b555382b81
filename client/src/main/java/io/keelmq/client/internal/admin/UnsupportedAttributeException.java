package io.keelmq.client.internal.admin;

import io.keelmq.client.internal.connection.ClientException;

/** The broker refused or ignored a topic attribute. One that ignores it has applied the rest of the change. */
public final class UnsupportedAttributeException extends ClientException {
    private static final long serialVersionUID = 1;

    UnsupportedAttributeException(String message) {
        super(message);
    }
}
