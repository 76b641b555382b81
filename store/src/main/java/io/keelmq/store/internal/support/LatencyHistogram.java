package io.keelmq.store.internal.support;

import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.IntStream;

/** Counts durations in fixed buckets, for a metrics histogram. Thread-safe, and recording allocates nothing. */
public final class LatencyHistogram {
    private static final long[] BOUNDS_MICROS = {
        100, 250, 500, 1_000, 2_500, 5_000, 10_000, 25_000, 50_000, 100_000, 250_000, 500_000, 1_000_000, 5_000_000
    };

    private final AtomicLongArray counts = new AtomicLongArray(BOUNDS_MICROS.length + 1);
    private final LongAdder sumMicros = new LongAdder();

    public void record(long nanos, int times) {
        long micros = nanos / 1000;
        int bucket = 0;
        while (bucket < BOUNDS_MICROS.length && micros > BOUNDS_MICROS[bucket]) {
            bucket++;
        }
        counts.addAndGet(bucket, times);
        sumMicros.add(micros * times);
    }

    /** Returns each bucket's upper bound. The last is infinite. */
    public double[] upperBoundsSeconds() {
        return IntStream.range(0, counts.length())
                .mapToDouble(i -> i < BOUNDS_MICROS.length ? BOUNDS_MICROS[i] / 1e6 : Double.POSITIVE_INFINITY)
                .toArray();
    }

    /** Returns each bucket's count, not cumulative. */
    public long[] counts() {
        return IntStream.range(0, counts.length()).mapToLong(counts::get).toArray();
    }

    public double sumSeconds() {
        return (double) sumMicros.sum() / 1e6;
    }
}
