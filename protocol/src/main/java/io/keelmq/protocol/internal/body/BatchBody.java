package io.keelmq.protocol.internal.body;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.keelmq.message.internal.PropertyBuffer;
import io.keelmq.protocol.internal.ProtocolException;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.frame.ByteSink;
import java.nio.ByteBuffer;

/**
 * Writes and iterates over the entries in the body of a batch send. Not thread-safe, and valid until the next wrap.
 *
 * <pre>
 *  0      4   8   12     16         20
 *  | size | 0 | 0 | flag | length 4 | body | length 2 | properties |
 * </pre>
 */
public final class BatchBody {
    private static final int FLAG_AT = 12;
    private static final int BODY_LENGTH_AT = 16;
    private static final int BODY_AT = 20;
    private static final int MIN_ENTRY_BYTES = BODY_AT + Short.BYTES;

    private ByteBuffer source = ByteBuffer.allocate(0);
    private int entry;
    private int nextEntry;
    private int end;
    private int bodyBytes;
    private int propertiesBytes;

    /** Appends an entry. The properties are in the form of {@link PropertyBuffer#encode}. */
    public static void write(ByteSink out, int flag, byte[] body, String properties) {
        byte[] encoded = properties.getBytes(UTF_8);
        if (encoded.length > Short.MAX_VALUE) {
            throw new IllegalArgumentException(
                    "properties have %d bytes, and the limit is %d".formatted(encoded.length, Short.MAX_VALUE));
        }
        ByteBuffer entry = ByteBuffer.allocate(entryBytes(body.length, encoded.length));
        write(entry, flag, ByteBuffer.wrap(body), ByteBuffer.wrap(encoded));
        out.put(entry.array());
    }

    public static int entryBytes(int bodyBytes, int propertiesBytes) {
        return MIN_ENTRY_BYTES + bodyBytes + propertiesBytes;
    }

    /** Appends an entry, without changing the positions of the given buffers. */
    public static void write(ByteBuffer out, int flag, ByteBuffer body, ByteBuffer properties) {
        out.putInt(entryBytes(body.remaining(), properties.remaining()))
                .putLong(0)
                .putInt(flag);
        out.putInt(body.remaining()).put(body.duplicate());
        out.putShort((short) properties.remaining()).put(properties.duplicate());
    }

    /** Positions this cursor before the first entry of a body that starts at the absolute index {@code at}. */
    public BatchBody wrap(ByteBuffer buffer, int at, int bytes) {
        source = buffer;
        nextEntry = at;
        end = at + bytes;
        return this;
    }

    /**
     * Moves to the next entry, if there is one. Like RocketMQ, it follows the length fields and ignores the size field.
     */
    public boolean next() {
        if (nextEntry == end) {
            return false;
        }
        entry = nextEntry;
        int room = end - entry - MIN_ENTRY_BYTES;
        bodyBytes = room < 0 ? -1 : source.getInt(entry + BODY_LENGTH_AT);
        propertiesBytes =
                bodyBytes < 0 || bodyBytes > room ? -1 : Short.toUnsignedInt(source.getShort(bodyAt() + bodyBytes));
        if (propertiesBytes < 0 || propertiesBytes > room - bodyBytes) {
            throw new ProtocolException(
                    ResponseCode.MESSAGE_ILLEGAL, "an entry of the batch reaches past the end of the body");
        }
        nextEntry = propertiesAt() + propertiesBytes;
        return true;
    }

    public int flag() {
        return source.getInt(entry + FLAG_AT);
    }

    public int bodyAt() {
        return entry + BODY_AT;
    }

    public int bodyBytes() {
        return bodyBytes;
    }

    public int propertiesAt() {
        return bodyAt() + bodyBytes + Short.BYTES;
    }

    public int propertiesBytes() {
        return propertiesBytes;
    }
}
