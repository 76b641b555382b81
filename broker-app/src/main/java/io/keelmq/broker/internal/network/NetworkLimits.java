package io.keelmq.broker.internal.network;

import io.keelmq.protocol.internal.frame.FrameLayout;
import io.keelmq.protocol.internal.frame.MalformedFrameException;
import java.nio.ByteBuffer;
import java.time.Duration;

/**
 * What connections may take of a broker.
 *
 * @param maxUnfinishedBytes of frames that are not handled yet, over all connections
 * @param maxUnsentBytes of answers that sockets have not taken, over all connections
 * @param frameTimeout how long one frame, or a TLS handshake, may take to arrive
 */
public record NetworkLimits(
        int maxFrameBytes,
        int maxHeaderBytes,
        int maxJsonDepth,
        int maxConnections,
        int maxConnectionsPerAddress,
        long maxUnfinishedBytes,
        long maxUnsentBytes,
        Duration idleTimeout,
        Duration frameTimeout) {
    private static final int FILES_FOR_THE_STORE = 512;

    /** They follow the heap. A TLS connection takes more of it. */
    public static NetworkLimits defaults(boolean tls) {
        long heapBytes = Runtime.getRuntime().maxMemory();
        long bufferBytes = Math.min(32, Math.max(1, (heapBytes + (8 << 20)) >> 23)) << 20;
        long connections = Math.min(heapBytes >> (tls ? 16 : 14), OpenFiles.limit() - FILES_FOR_THE_STORE);
        int maxConnections = (int) Math.max(64, Math.min(connections, 1_000_000));
        return new NetworkLimits(
                FrameLayout.MAX_FRAME_BYTES,
                FrameLayout.MAX_HEADER_BYTES,
                FrameLayout.MAX_JSON_DEPTH,
                maxConnections,
                Integer.MAX_VALUE,
                bufferBytes,
                bufferBytes,
                Duration.ofSeconds(120),
                Duration.ofSeconds(60));
    }

    /** The size of the frame whose prefix lies at {@code at}. Throws {@link MalformedFrameException}. */
    int frameBytes(ByteBuffer source, int at) {
        int frameBytes = FrameLayout.frameBytes(source, at);
        if (frameBytes > maxFrameBytes) {
            throw new MalformedFrameException(
                    "a frame has " + frameBytes + " bytes, and maxFrameSize is " + maxFrameBytes);
        }
        int headerBytes = FrameLayout.headerBytes(source, at);
        if (headerBytes > maxHeaderBytes) {
            throw new MalformedFrameException(
                    "a header has " + headerBytes + " bytes, and maxHeaderSize is " + maxHeaderBytes);
        }
        return frameBytes;
    }
}
