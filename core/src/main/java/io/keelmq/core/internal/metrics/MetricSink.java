package io.keelmq.core.internal.metrics;

import java.io.IOException;
import java.util.List;
import java.util.Map;

/** Receives the broker's metrics for one scrape, and encodes them. Labels are lists of names, each followed by its value. */
public interface MetricSink {
    void gauges(String name, String help, Map<List<String>, ? extends Number> series);

    void counters(String name, String help, Map<List<String>, ? extends Number> series);

    /** The counts are those of each bucket alone, and the last bound is infinite. */
    void histogram(String name, String help, double[] upperBounds, long[] counts, double sum);

    byte[] encode() throws IOException;

    default void gauge(String name, String help, Number value) {
        gauges(name, help, Map.of(List.of(), value));
    }

    default void counter(String name, String help, long value) {
        counters(name, help, Map.of(List.of(), value));
    }
}
