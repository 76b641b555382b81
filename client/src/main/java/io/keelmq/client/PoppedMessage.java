package io.keelmq.client;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;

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
     * Acknowledges the message without waiting, so that one thread's acknowledgements can share requests. The future
     * completes when {@link #ack} would return, or fails with {@link KeelException}. It completes on a thread that the
     * consumer keeps for this, one future at a time.
     */
    CompletableFuture<Void> ackAsync();

    /**
     * Makes the lease expire this long from now, which may be sooner than before. On KeelMQ, throws {@link
     * KeelException} if the message was acknowledged or its lease has expired.
     */
    void extend(Duration invisible);
}
