package io.keelmq.store.internal.support;

import io.keelmq.commitlog.internal.disk.Time;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** Measures how long flushes of the CommitLog take. The flusher thread updates it, and any thread may read it. */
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

    /** {@code counts} is false if there was nothing to flush. */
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

    /** Returns the slowest flush of the last five minutes, including one still in progress. */
    public synchronized Duration slowest() {
        long nowNanos = time.monotonicNanos();
        return Duration.ofNanos(Math.max(
                inFlight ? nowNanos - startNanos : 0, nowNanos - slowestAtNanos > RECENT_NANOS ? 0 : slowestNanos));
    }
}
