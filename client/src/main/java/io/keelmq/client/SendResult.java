package io.keelmq.client;

import java.util.Optional;

/** A broker has stored a message. */
public interface SendResult {
    /** What consumers see as {@link ReceivedMessage#id}. */
    String id();

    /** The queue that it is in or, if it is delayed, will enter. */
    QueueId queue();

    /** Its place in the queue. For a delayed message it is the place among those that wait. */
    long offset();

    /**
     * True if the broker has said that the message is on its disk, and so survives a power cut. KeelMQ does for a topic
     * with {@code SYNC_FLUSH}, unless the disk took longer than {@code syncFlushTimeout}. RocketMQ never says so.
     */
    boolean isOnDisk();

    /** For a delayed message, what {@link Producer#recall} needs. */
    Optional<String> recallHandle();

    /** Returns the id that consumers see as {@link ReceivedMessage#offsetId}. */
    String offsetId();

    /** Returns false if the broker stored the message but timed out waiting for its disk or for a replica. */
    boolean isConfirmed();
}
