package io.keelmq.transport.internal;

import io.keelmq.common.internal.net.OpenFiles;
import java.time.Duration;

/**
 * Limits the connections of a broker and the memory that they hold, over all protocols.
 *
 * @param maxUnfinishedBytes for frames that have not been handled yet
 * @param maxUnsentBytes for responses that sockets have not taken yet
 * @param frameTimeout how long one frame, or a TLS handshake, may take to arrive
 */
public record NetworkLimits(
        int maxConnections,
        int maxConnectionsPerAddress,
        long maxUnfinishedBytes,
        long maxUnsentBytes,
        Duration idleTimeout,
        Duration frameTimeout) {
    private static final int FILES_FOR_THE_STORE = 512;

    /** The defaults grow with the heap. A TLS connection takes more of it than a plain one. */
    public static NetworkLimits defaults(boolean tls) {
        long heapBytes = Runtime.getRuntime().maxMemory();
        long bufferBytes = Math.min(32, Math.max(1, (heapBytes + (8 << 20)) >> 23)) << 20;
        long connections = Math.min(heapBytes >> (tls ? 16 : 14), OpenFiles.limit() - FILES_FOR_THE_STORE);
        int maxConnections = (int) Math.max(64, Math.min(connections, 1_000_000));
        return new NetworkLimits(
                maxConnections,
                Integer.MAX_VALUE,
                bufferBytes,
                bufferBytes,
                Duration.ofSeconds(120),
                Duration.ofSeconds(60));
    }
}
