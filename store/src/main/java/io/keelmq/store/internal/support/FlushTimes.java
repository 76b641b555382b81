package io.keelmq.store.internal.support;

import io.keelmq.commitlog.internal.disk.Time;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.TimeUnit;

/** Measures how long flushes of the CommitLog take. The flusher thread updates it, and any thread may read it. */
public final class FlushTimes {
    private static final long RECENT_NANOS = TimeUnit.MINUTES.toNanos(5);

    private record Start(long endPosition, long nanos) {}

    private final Time time;
    private final LatencyHistogram latencies = new LatencyHistogram();
    private final Deque<Start> inFlight = new ArrayDeque<>();
    private long slowestNanos;
    private long slowestAtNanos;

    public FlushTimes(Time time) {
        this.time = time;
    }

    /** Notes that a flush up to {@code written} begins, unless an earlier one covers that. */
    public synchronized void begin(long flushed, long written) {
        if (written > (inFlight.isEmpty() ? flushed : inFlight.getLast().endPosition())) {
            inFlight.add(new Start(written, time.monotonicNanos()));
        }
    }

    /** Ends the flushes up to this position. */
    public synchronized void end(long flushed) {
        long nowNanos = time.monotonicNanos();
        while (!inFlight.isEmpty() && inFlight.getFirst().endPosition() <= flushed) {
            long nanos = nowNanos - inFlight.remove().nanos();
            latencies.record(nanos, 1);
            if (nanos >= slowestNanos || nowNanos - slowestAtNanos > RECENT_NANOS) {
                slowestNanos = nanos;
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
                inFlight.isEmpty() ? 0 : nowNanos - inFlight.getFirst().nanos(),
                nowNanos - slowestAtNanos > RECENT_NANOS ? 0 : slowestNanos));
    }
}
