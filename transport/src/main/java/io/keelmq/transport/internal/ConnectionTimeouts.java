package io.keelmq.transport.internal;

import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** How long one connection has kept the broker waiting, and when that is too long. Event loop only. */
final class ConnectionTimeouts {
    /** How long a connection may hold on to memory that others wait for. */
    private static final long SHORTAGE_NANOS = TimeUnit.SECONDS.toNanos(5);

    private final NetworkLoop loop;

    /** Since when the frame that has arrived in part, a large frame, and the unsent answers have been waiting. */
    long unfinishedSinceNanos;

    long largeFrameSinceNanos;
    long unwritableSinceNanos;

    ConnectionTimeouts(NetworkLoop loop) {
        this.loop = loop;
    }

    /** Why the connection must go; null if it may stay. */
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
            return "it does not read its answers, and maxUnsentBytes is used up";
        }
        return null;
    }
}
