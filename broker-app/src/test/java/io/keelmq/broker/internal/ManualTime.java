package io.keelmq.broker.internal;

import io.keelmq.commitlog.internal.disk.Time;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;

/** Implements a clock that moves only when a test advances it. */
final class ManualTime implements Time {
    private final AtomicLong nanos = new AtomicLong();
    private volatile long aheadMillis;

    /** Moves the time of day. */
    void setAhead(Duration duration) {
        aheadMillis = duration.toMillis();
    }

    void advance(Duration duration) {
        nanos.addAndGet(duration.toNanos());
    }

    @Override
    public long epochMillis() {
        return System.currentTimeMillis() + aheadMillis;
    }

    @Override
    public long monotonicNanos() {
        return nanos.get();
    }
}
