package io.keelmq.transport.internal;

import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Decides when to close a connection that is too slow in sending a frame or in reading its responses. Event loop only.
 */
final class ConnectionTimeouts {
    /** How long a connection may hold memory that other connections are waiting for. */
    private static final long SHORTAGE_NANOS = TimeUnit.SECONDS.toNanos(5);

    private final NetworkLoop loop;

    /** When the current partial frame began, when a large frame began, and when the socket stopped taking responses. */
    long unfinishedSinceNanos;

    long largeFrameSinceNanos;
    long unwritableSinceNanos;

    ConnectionTimeouts(NetworkLoop loop) {
        this.loop = loop;
    }

    /** Why the connection must be closed, or null if it may stay open. */
    @Nullable
    String causeToClose(long nowNanos, boolean unfinished, boolean readingLargeFrame, boolean writable) {
        Duration frameTimeout = loop.limits().frameTimeout();
        if (unfinished && nowNanos - unfinishedSinceNanos >= frameTimeout.toNanos()) {
            return "a frame or TLS handshake is unfinished, and frameTimeoutSeconds is " + frameTimeout.toSeconds();
        }
        if (readingLargeFrame && loop.budget().isExhausted() && nowNanos - largeFrameSinceNanos >= SHORTAGE_NANOS) {
            return "it is slow to finish a large frame, and maxUnfinishedBytes is used up";
        }
        if (!writable && loop.isCongested() && nowNanos - unwritableSinceNanos >= SHORTAGE_NANOS) {
            return "it does not read its responses, and maxUnsentBytes is used up";
        }
        return null;
    }
}
