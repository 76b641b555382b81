package io.keelmq.tools.internal.benchmark;

import java.time.Duration;
import org.HdrHistogram.Histogram;

/** Records a benchmark's message count, bytes and latency histogram. */
final class Recorder {
    private static final long MAX_LATENCY_NANOS = Duration.ofHours(1).toNanos();

    private final Histogram latencyNanos = new Histogram(MAX_LATENCY_NANOS, 3);
    private long messages;
    private long bodyBytes;

    boolean hasLatency() {
        return latencyNanos.getTotalCount() > 0;
    }

    void count(long messageCount, long byteCount) {
        messages += messageCount;
        bodyBytes += byteCount;
    }

    void recordLatency(long nanos) {
        latencyNanos.recordValue(Math.max(0, Math.min(nanos, MAX_LATENCY_NANOS)));
    }

    void add(Recorder other) {
        count(other.messages, other.bodyBytes);
        latencyNanos.add(other.latencyNanos);
    }

    /** Discards the warm-up's figures. */
    void reset() {
        latencyNanos.reset();
        messages = 0;
        bodyBytes = 0;
    }

    long messages() {
        return messages;
    }

    long bodyBytes() {
        return bodyBytes;
    }

    double latencyMillisAt(double percentile) {
        return latencyNanos.getValueAtPercentile(percentile) / 1e6;
    }
}
