package io.keelmq.client.internal.connection;

/** Reports that the requested topic, consumer group or other object does not exist. */
public final class NotFoundException extends ClientException {
    private static final long serialVersionUID = 1;

    public NotFoundException(String message) {
        super(message);
    }
}
