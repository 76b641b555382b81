package io.keelmq.client;

import java.util.Optional;

/** Describes where a broker has stored a message. */
public interface SendResult {
    /** Returns the id that consumers see as {@link ReceivedMessage#id}. */
    String id();

    /** Returns the queue that holds the message or, if it is delayed, will hold it. */
    QueueId queue();

    /** Returns the message's queue offset. For a delayed message, it is an offset in the broker's timer queue. */
    long offset();

    /**
     * Returns true if the broker has reported that the message is flushed, so that it survives a power cut. KeelMQ does
     * so under {@code SYNC_FLUSH}, unless the flush took longer than {@code syncFlushTimeout}. RocketMQ never reports
     * it.
     */
    boolean isOnDisk();

    /** Returns the handle for {@link Producer#recall}; empty unless the message is delayed. */
    Optional<String> recallHandle();

    /** Returns the id that consumers see as {@link ReceivedMessage#offsetId}. */
    String offsetId();

    /** Returns false if the broker stored the message but timed out waiting for its disk or for a replica. */
    boolean isConfirmed();
}
