package io.keelmq.client.internal.send;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.keelmq.message.internal.PropertyBuffer;
import io.keelmq.message.internal.PropertyName;
import io.keelmq.protocol.internal.body.BatchBody;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Objects;

/**
 * Holds a message in the form in which it is sent: its body and its encoded properties.
 *
 * @param properties the encoded properties, including the id
 * @param flag the integer that RocketMQ's producers can attach
 */
public record EncodedMessage(
        String id, ByteBuffer body, ByteBuffer properties, int sysFlag, int flag, long bornTimeMillis) {
    /** Throws {@link IllegalArgumentException} if the properties, which must hold the id, cannot be encoded. */
    public static EncodedMessage of(
            Map<String, String> properties, ByteBuffer body, int sysFlag, int flag, long bornMillis) {
        byte[] encoded = PropertyBuffer.encode(properties).getBytes(UTF_8);
        if (encoded.length > Short.MAX_VALUE) {
            throw new IllegalArgumentException("the bytes of a message's properties must be from 1 to "
                    + Short.MAX_VALUE + ", not " + encoded.length);
        }
        String id = Objects.requireNonNull(properties.get(PropertyName.UNIQ_KEY.text()));
        return new EncodedMessage(id, body, ByteBuffer.wrap(encoded), sysFlag, flag, bornMillis);
    }

    /** Returns the message's size as an entry of a batch. */
    public int bytes() {
        return BatchBody.entryBytes(body.remaining(), properties.remaining());
    }
}
