package io.keelmq.client;

import java.time.Duration;

/**
 * Holds a leased message, which is invisible to the rest of its group until the lease expires. Its consumer must be
 * open. Thread-safe.
 */
public interface PoppedMessage {
    /** Returns the message. */
    ReceivedMessage message();

    /**
     * Acknowledges the message, and waits for the broker's response. If the lease had expired, the message is delivered
     * again anyway.
     */
    void ack();

    /**
     * Makes the lease expire this long from now, which may be sooner than before. On KeelMQ, throws {@link
     * KeelException} if the message was acknowledged or its lease has expired.
     */
    void extend(Duration invisible);
}
