package io.keelmq.client;

import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Holds a message that was read from a broker. Immutable. */
public interface ReceivedMessage {
    /**
     * Returns the message id. It is the same in every delivery and retry, so a handler can use it to detect duplicates.
     */
    String id();

    /** Returns the topic that the message was sent to, also during a retry. */
    String topic();

    /** Returns a copy of the decompressed body. Throws {@link KeelException} if decompression fails. */
    byte[] body();

    /** Returns the {@link #body} as a read-only view instead of a copy. */
    ByteBuffer bodyBuffer();

    /** Returns the body decoded as UTF-8. */
    String bodyText();

    /** See {@link Message.Builder#tag}. */
    Optional<String> tag();

    /** See {@link Message.Builder#key}. */
    List<String> keys();

    /** See {@link Message.Builder#orderingKey}. */
    Optional<String> orderingKey();

    /** Returns the user properties. */
    Map<String, String> properties();

    /** Returns one user or system property, such as the {@code RETRY_TOPIC} of a dead letter. */
    Optional<String> property(String name);

    /**
     * Returns the queue that the message was read from. For a push consumer's retry, that is a queue of the group's
     * retry topic.
     */
    QueueId queue();

    /** Returns the message's offset in that queue; -1 for a reply. */
    long offset();

    /** Returns when the producer sent the message, by the producer's clock. */
    Instant bornTime();

    /** Returns when the message entered the queue, by the broker's clock. */
    Instant storeTime();

    /**
     * Returns the delivery attempt: 1 at first, and one more after each failure. Redelivery after a crash does not
     * count.
     */
    int attempt();

    /** Returns the id that RocketMQ calls the offset id: the broker's address and the {@link #commitLogOffset}, in hex. */
    String offsetId();

    /** Returns the message's position in its broker's CommitLog, which orders the messages of different queues. */
    long commitLogOffset();

    /** Returns every property, including the system properties that carry the id, the tag and the keys. */
    Map<String, String> allProperties();

    /** Returns the integer flag that RocketMQ's producers can attach; 0 if there is none. */
    int flag();

    /** Returns a copy of the body as the broker stores it, which is compressed if {@link #compression} is present. */
    byte[] storedBody();

    /** Returns {@code zlib}, {@code LZ4}, {@code zstd} or {@code unknown}; empty if the body is not stored compressed. */
    Optional<String> compression();
}
