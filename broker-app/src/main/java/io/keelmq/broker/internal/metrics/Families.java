package io.keelmq.broker.internal.metrics;

import io.keelmq.store.internal.support.LatencyHistogram;
import io.prometheus.metrics.model.snapshots.ClassicHistogramBuckets;
import io.prometheus.metrics.model.snapshots.CounterSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.HistogramSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.util.Map;
import java.util.function.BiConsumer;

/** Gathers the metrics of one scrape. No family has more than {@link #MAX_SERIES} series. */
final class Families {
    static final int MAX_SERIES = 500;
    private static final String PREFIX = "keelmq_";

    private final MetricSnapshots.Builder all = MetricSnapshots.builder();
    private long leftOut;

    void gauge(String name, String help, Number value) {
        gauges(name, help, Map.of(Labels.EMPTY, value));
    }

    void counter(String name, String help, long value) {
        counters(name, help, Map.of(Labels.EMPTY, value));
    }

    void gauges(String name, String help, Map<Labels, ? extends Number> series) {
        GaugeSnapshot.Builder family =
                GaugeSnapshot.builder().name(PREFIX + name).help(help);
        forLargest(
                series,
                (labels, value) -> family.dataPoint(GaugeSnapshot.GaugeDataPointSnapshot.builder()
                        .labels(labels)
                        .value(value)
                        .build()));
        all.metricSnapshot(family.build());
    }

    void counters(String name, String help, Map<Labels, ? extends Number> series) {
        CounterSnapshot.Builder family =
                CounterSnapshot.builder().name(PREFIX + name).help(help);
        forLargest(
                series,
                (labels, value) -> family.dataPoint(CounterSnapshot.CounterDataPointSnapshot.builder()
                        .labels(labels)
                        .value(value)
                        .build()));
        all.metricSnapshot(family.build());
    }

    private void forLargest(Map<Labels, ? extends Number> series, BiConsumer<Labels, Double> action) {
        leftOut += Math.max(0, series.size() - MAX_SERIES);
        series.entrySet().stream()
                .map(one -> Map.entry(one.getKey(), one.getValue().doubleValue()))
                .sorted(Map.Entry.<Labels, Double>comparingByValue()
                        .reversed()
                        .thenComparing(Map.Entry.comparingByKey()))
                .limit(MAX_SERIES)
                .forEach(one -> action.accept(one.getKey(), one.getValue()));
    }

    void histogram(String name, String help, LatencyHistogram latencies) {
        all.metricSnapshot(HistogramSnapshot.builder()
                .name(PREFIX + name)
                .help(help)
                .dataPoint(HistogramSnapshot.HistogramDataPointSnapshot.builder()
                        .classicHistogramBuckets(
                                ClassicHistogramBuckets.of(latencies.upperBoundsSeconds(), latencies.counts()))
                        .sum(latencies.sumSeconds())
                        .build())
                .build());
    }

    MetricSnapshots build() {
        gauge("series_left_out", "Series beyond the " + MAX_SERIES + " largest of their metric.", leftOut);
        return all.build();
    }
}
