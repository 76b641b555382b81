package io.keelmq.store.internal.support;

import io.keelmq.commitlog.internal.disk.Time;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** How long the flusher's forces take. It writes; any thread reads. */
public final class FlushTimes {
    private static final long RECENT_NANOS = TimeUnit.MINUTES.toNanos(5);

    private final Time time;
    private final LatencyHistogram latencies = new LatencyHistogram();
    private boolean inFlight;
    private long startNanos;
    private long slowestNanos;
    private long slowestAtNanos;

    public FlushTimes(Time time) {
        this.time = time;
    }

    public synchronized void begin() {
        inFlight = true;
        startNanos = time.monotonicNanos();
    }

    /** {@code counts} is false if there was nothing to force. */
    public synchronized void end(boolean counts) {
        inFlight = false;
        long nowNanos = time.monotonicNanos();
        if (counts) {
            latencies.record(nowNanos - startNanos, 1);
            if (nowNanos - startNanos >= slowestNanos || nowNanos - slowestAtNanos > RECENT_NANOS) {
                slowestNanos = nowNanos - startNanos;
                slowestAtNanos = nowNanos;
            }
        }
    }

    public LatencyHistogram latencies() {
        return latencies;
    }

    /** In the last five minutes, one that has not ended included. */
    public synchronized Duration slowest() {
        long nowNanos = time.monotonicNanos();
        return Duration.ofNanos(Math.max(
                inFlight ? nowNanos - startNanos : 0, nowNanos - slowestAtNanos > RECENT_NANOS ? 0 : slowestNanos));
    }
}
