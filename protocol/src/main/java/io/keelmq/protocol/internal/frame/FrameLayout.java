package io.keelmq.protocol.internal.frame;

import io.keelmq.common.internal.json.UntrustedJson;
import java.nio.ByteBuffer;

/**
 * Defines the layout and size limits of a remoting frame, and validates its big-endian length prefix.
 *
 * <pre>
 *  0                      4          5               8
 *  | bytes after this one | encoding | header length | header | body |
 * </pre>
 */
public final class FrameLayout {
    public static final int PREFIX_BYTES = 8;
    /** Includes the length field. RocketMQ's clients have the same limit. */
    public static final int MAX_FRAME_BYTES = 16 << 20;
    /** Several times the size of the largest properties with every byte escaped. */
    public static final int MAX_HEADER_BYTES = 1 << 20;

    /** Applies to headers and bodies. Clients use six levels. */
    public static final int MAX_JSON_DEPTH = UntrustedJson.MAX_DEPTH;

    static final int JSON_ENCODING = 0;
    static final int BINARY_ENCODING = 1;
    static final int RESPONSE_FLAG = 1;
    public static final int ONE_WAY_FLAG = 2;
    /** The protocol version of RocketMQ 5.5.0. Clients enable features based on it. */
    public static final int VERSION = 513;

    /** The first byte of a TLS connection. The first byte of a frame is 0. */
    public static final int TLS_HANDSHAKE = 0x16;

    public static final int TLS_ALERT = 0x15;

    private FrameLayout() {}

    /** Returns the size of the frame whose prefix starts at {@code at}. Throws if the prefix is invalid. */
    public static int frameBytes(ByteBuffer source, int at) {
        int length = checkedLength(source, at);
        int encoding = source.get(at + Integer.BYTES);
        int headerBytes = headerBytes(source, at);
        if (encoding != JSON_ENCODING && encoding != BINARY_ENCODING) {
            throw new MalformedFrameException("the header encoding " + encoding + " is unknown");
        }
        if (headerBytes > Math.min(length - Integer.BYTES, MAX_HEADER_BYTES)) {
            throw new MalformedFrameException("a header claims %d bytes of a frame of %d, and the limit is %d"
                    .formatted(headerBytes, length, MAX_HEADER_BYTES));
        }
        return length + Integer.BYTES;
    }

    /**
     * Returns and validates the length field at {@code at}, which is possible before the rest of the prefix has
     * arrived.
     */
    public static int checkedLength(ByteBuffer source, int at) {
        int length = source.getInt(at);
        if (length < Integer.BYTES || length > MAX_FRAME_BYTES - Integer.BYTES) {
            throw new MalformedFrameException(
                    length >>> 24 == TLS_HANDSHAKE || length >>> 24 == TLS_ALERT
                            ? "the peer speaks TLS, which is not turned on here"
                            : "a frame claims %d bytes, and 4 to %d are allowed"
                                    .formatted(Integer.toUnsignedLong(length), MAX_FRAME_BYTES - Integer.BYTES));
        }
        return length;
    }

    public static int headerBytes(ByteBuffer source, int at) {
        return source.getInt(at + Integer.BYTES) & 0xFFFFFF;
    }
}
