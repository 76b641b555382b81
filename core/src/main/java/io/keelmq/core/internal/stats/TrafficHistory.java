package io.keelmq.core.internal.stats;

import io.keelmq.commitlog.internal.disk.Time;
import io.keelmq.store.internal.StoreMonitor;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/**
 * Tracks the broker's traffic for the status, the doctor and the metrics: ten minutes of samples, one a second, and
 * totals for the last minute, hour and day. The samples also show how long the dispatcher lags. Thread-safe.
 */
public final class TrafficHistory {
    private static final int SAMPLES = 600;

    public record Sample(long epochMillis, long nanos, long messagesIn, long messagesOut, long written) {}

    public final WindowedCounter messagesIn;
    public final WindowedCounter messagesOut;
    public final WindowedCounter logBytes;

    private final TrafficCounters traffic;
    private final StoreMonitor store;
    private final Time time;
    private final Deque<Sample> samples = new ArrayDeque<>();

    public TrafficHistory(TrafficCounters traffic, StoreMonitor store, Time time) {
        this.traffic = traffic;
        this.store = store;
        this.time = time;
        messagesIn = new WindowedCounter(0, time.monotonicNanos());
        messagesOut = new WindowedCounter(0, time.monotonicNanos());
        logBytes = new WindowedCounter(store.log().written(), time.monotonicNanos());
    }

    public synchronized void sample() {
        if (samples.size() == SAMPLES) {
            samples.remove();
        }
        samples.add(refresh());
    }

    /** Brings the counters up to date. */
    public synchronized Sample refresh() {
        Sample now = new Sample(
                time.epochMillis(),
                time.monotonicNanos(),
                traffic.messagesIn.sum(),
                traffic.messagesOut.sum(),
                store.log().written());
        messagesIn.update(now.messagesIn(), now.nanos());
        messagesOut.update(now.messagesOut(), now.nanos());
        logBytes.update(now.written(), now.nanos());
        return now;
    }

    public synchronized List<Sample> samples() {
        return List.copyOf(samples);
    }

    /** A lower bound for the age of the oldest record that has not been dispatched. */
    public synchronized Duration dispatchLag() {
        long dispatched = store.log().dispatched();
        return samples.stream()
                .filter(sample -> sample.written() > dispatched)
                .findFirst()
                .map(sample -> Duration.ofNanos(time.monotonicNanos() - sample.nanos()))
                .orElse(Duration.ZERO);
    }
}
