package io.keelmq.tools.internal.benchmark;

/**
 * Holds the throughput and latency that a benchmark measured after its warm-up.
 *
 * @param generatorCpu the share of one CPU that the generator's thread used; NaN for a client library
 */
record Measurement(Recorder recorder, double seconds, double generatorCpu) {
    double perSecond(long amount) {
        return amount / Math.max(seconds, 1e-9);
    }
}
