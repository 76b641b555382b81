package io.keelmq.client.internal.consume;

import java.io.IOException;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs the troubles that a consumer gets over by itself, without filling the log during an outage. Any thread. */
final class Warnings {
    private static final Logger LOG = LoggerFactory.getLogger(Warnings.class);
    private static final long GAP_NANOS = TimeUnit.SECONDS.toNanos(30);

    private final String group;
    private long warnedAtNanos = System.nanoTime() - GAP_NANOS;
    private boolean silenced;

    Warnings(String group) {
        this.group = group;
    }

    synchronized void report(IOException trouble) {
        if (!silenced && System.nanoTime() - warnedAtNanos >= GAP_NANOS) {
            warnedAtNanos = System.nanoTime();
            LOG.warn("A consumer of group {} keeps trying: {}", group, trouble.getMessage());
        }
    }

    synchronized void silence() {
        silenced = true;
    }
}
