package io.keelmq.core.internal.send;

import io.keelmq.core.internal.error.BrokerException;
import io.keelmq.core.internal.error.Status;

/** Enforces {@code maxMessageSize}. A front end may ask it early, to skip a body instead of buffering it. */
public record MessageSizeLimit(int maxBytes) {
    public void check(int bodyBytes) {
        if (bodyBytes > maxBytes) {
            throw new BrokerException(
                    Status.MESSAGE_TOO_LARGE,
                    "the body has %d bytes, and maxMessageSize is %d".formatted(bodyBytes, maxBytes));
        }
    }
}
