package io.keelmq.tools.internal.benchmark;

import java.util.OptionalDouble;

/**
 * Holds the throughput and latency that a benchmark measured after its warm-up.
 *
 * @param generatorCpu the share of one CPU that the generator's thread used; NaN for a client library
 * @param deliverySeconds for timer messages, the part of the time that went to delivering instead of storing them
 */
record Measurement(Recorder recorder, double seconds, double generatorCpu, OptionalDouble deliverySeconds) {
    Measurement(Recorder recorder, double seconds, double generatorCpu) {
        this(recorder, seconds, generatorCpu, OptionalDouble.empty());
    }

    long storedPerSecond() {
        return Math.round(recorder.messages() / Math.max(seconds - deliverySeconds.orElse(0), 1e-9));
    }

    long deliveredPerSecond() {
        return Math.round(recorder.messages() / Math.max(deliverySeconds.orElse(0), 1e-9));
    }

    double perSecond(long amount) {
        return amount / Math.max(seconds, 1e-9);
    }
}
