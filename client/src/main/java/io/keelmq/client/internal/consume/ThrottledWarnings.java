package io.keelmq.client.internal.consume;

import java.io.IOException;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Logs the failures that a consumer retries, at most once every 30 s, so that an outage does not flood the log.
 * Thread-safe.
 */
final class ThrottledWarnings {
    private static final Logger LOG = LoggerFactory.getLogger(ThrottledWarnings.class);
    private static final long INTERVAL_NANOS = TimeUnit.SECONDS.toNanos(30);

    private final String group;
    private long warnedAtNanos = System.nanoTime() - INTERVAL_NANOS;
    private boolean silenced;

    ThrottledWarnings(String group) {
        this.group = group;
    }

    synchronized void report(IOException failure) {
        if (!silenced && System.nanoTime() - warnedAtNanos >= INTERVAL_NANOS) {
            warnedAtNanos = System.nanoTime();
            LOG.warn("A consumer of group {} is retrying after a failure: {}", group, failure.getMessage());
        }
    }

    synchronized void stop() {
        silenced = true;
    }
}
