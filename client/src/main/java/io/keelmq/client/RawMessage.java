package io.keelmq.client;

import io.keelmq.client.internal.message.MessageIds;
import io.keelmq.client.internal.send.EncodedMessage;
import io.keelmq.common.internal.compression.MessageBody;
import io.keelmq.message.internal.PropertyName;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Holds a message exactly as a broker is to store it, for {@link QueueClient#send}. Unlike a {@link Message}, it may have
 * system properties, a body that is already compressed, and a born time in the past, so it can reproduce a message that was
 * read elsewhere. Immutable.
 */
public final class RawMessage {
    private static final MessageIds IDS = new MessageIds();

    private final EncodedMessage encoded;

    private RawMessage(EncodedMessage encoded) {
        this.encoded = encoded;
    }

    /**
     * Creates an uncompressed message that is born now. The body is copied.
     *
     * @param properties in the form of {@link ReceivedMessage#allProperties}; an id is generated unless {@code UNIQ_KEY}
     *     holds one
     */
    public static RawMessage of(byte[] body, Map<String, String> properties) {
        long nowMillis = System.currentTimeMillis();
        Map<String, String> all = new LinkedHashMap<>(properties);
        all.computeIfAbsent(PropertyName.UNIQ_KEY.text(), name -> IDS.next(nowMillis));
        return new RawMessage(
                EncodedMessage.of(all, ByteBuffer.wrap(Preconditions.body(body).clone()), 0, 0, nowMillis));
    }

    /** Returns a copy whose body is marked as already compressed with {@code zlib}, {@code LZ4} or {@code zstd}. */
    public RawMessage withCompression(String compression) {
        return with(MessageBody.sysFlagOf(compression), encoded.flag(), encoded.bornTimeMillis());
    }

    /** Returns a copy with this {@link ReceivedMessage#flag flag}. */
    public RawMessage withFlag(int flag) {
        return with(encoded.sysFlag(), flag, encoded.bornTimeMillis());
    }

    /** Returns a copy with this {@link ReceivedMessage#bornTime born time}. */
    public RawMessage withBornTime(Instant time) {
        return with(encoded.sysFlag(), encoded.flag(), time.toEpochMilli());
    }

    private RawMessage with(int sysFlag, int flag, long bornTimeMillis) {
        return new RawMessage(
                new EncodedMessage(encoded.id(), encoded.body(), encoded.properties(), sysFlag, flag, bornTimeMillis));
    }

    /** Returns the message's id. */
    public String id() {
        return encoded.id();
    }

    /** Returns the born time. */
    public Instant bornTime() {
        return Instant.ofEpochMilli(encoded.bornTimeMillis());
    }

    /** Returns the size of the body, which the broker's {@code maxMessageSize} limits. */
    public int bodyBytes() {
        return encoded.body().remaining();
    }

    /** Returns the size of the encoded properties, which brokers limit to about 32,000 bytes. */
    public int propertiesBytes() {
        return encoded.properties().remaining();
    }

    EncodedMessage encoded() {
        return encoded;
    }
}
