package io.keelmq.client;

import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A message as a broker has it. Immutable. */
public interface ReceivedMessage {
    /** The same in every delivery and retry, so a handler can tell a repeat by it. */
    String id();

    /** The topic that it was sent to, also in a retry. */
    String topic();

    /** A copy of the body, uncompressed. Throws {@link KeelException} if it cannot be unpacked. */
    byte[] body();

    /** As {@link #body}, but a read-only view in place of a copy. */
    ByteBuffer bodyBuffer();

    /** The body as UTF-8. */
    String bodyText();

    /** See {@link Message.Builder#tag}. */
    Optional<String> tag();

    /** See {@link Message.Builder#key}. */
    List<String> keys();

    /** See {@link Message.Builder#orderingKey}. */
    Optional<String> orderingKey();

    /** The properties that the application set. */
    Map<String, String> properties();

    /** One property, which may also be the protocol's own, such as {@code RETRY_TOPIC} of a dead letter. */
    Optional<String> property(String name);

    /** The queue that it was read from; for a retry of a push consumer, one of the group's retry topic. */
    QueueId queue();

    /** Its place in that queue; -1 for a reply. */
    long offset();

    /** When the producer sent it, by the producer's clock. */
    Instant bornTime();

    /** When it entered the queue, by the broker's clock. */
    Instant storeTime();

    /** 1 at first, and one more after each failure. A repeat after a crash does not count. */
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
