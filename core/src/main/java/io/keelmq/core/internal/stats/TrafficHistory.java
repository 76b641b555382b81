package io.keelmq.core.internal.stats;

import io.keelmq.commitlog.internal.disk.Time;
import io.keelmq.store.internal.StoreMonitor;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/** The broker's totals, sampled about once a second and kept for ten minutes. Any thread. */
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

    /** Brings the tallies up to now. */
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

    /** For how long the oldest record that is not dispatched has been written, at least. */
    public synchronized Duration dispatchLag() {
        long dispatched = store.log().dispatched();
        return samples.stream()
                .filter(sample -> sample.written() > dispatched)
                .findFirst()
                .map(sample -> Duration.ofNanos(time.monotonicNanos() - sample.nanos()))
                .orElse(Duration.ZERO);
    }
}
