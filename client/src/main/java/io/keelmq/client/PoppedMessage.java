package io.keelmq.client;

import java.time.Duration;

/** A message that is invisible to the rest of its group for a time. It needs its consumer to be open. Any thread. */
public interface PoppedMessage {
    /** The message itself. */
    ReceivedMessage message();

    /** Returns once the broker knows that it is consumed. If its time had run out, it comes again all the same. */
    void ack();

    /**
     * Keeps it invisible for this long from now, which may also be shorter than before. On KeelMQ it throws
     * {@link KeelException} if the message was acknowledged, or its time has run out.
     */
    void extend(Duration invisible);
}
