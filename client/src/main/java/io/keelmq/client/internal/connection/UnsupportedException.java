package io.keelmq.client.internal.connection;

/** Reports that a broker lacks a feature, such as an operation or a topic attribute that only KeelMQ has. */
public final class UnsupportedException extends ClientException {
    private static final long serialVersionUID = 1;

    public UnsupportedException(String message) {
        super(message);
    }
}
