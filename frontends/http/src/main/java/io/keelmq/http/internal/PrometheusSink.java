package io.keelmq.http.internal;

import io.keelmq.core.internal.metrics.MetricSink;
import io.prometheus.metrics.expositionformats.ExpositionFormats;
import io.prometheus.metrics.instrumentation.jvm.JvmBufferPoolMetrics;
import io.prometheus.metrics.instrumentation.jvm.JvmGarbageCollectorMetrics;
import io.prometheus.metrics.instrumentation.jvm.JvmMemoryMetrics;
import io.prometheus.metrics.instrumentation.jvm.JvmThreadsMetrics;
import io.prometheus.metrics.instrumentation.jvm.ProcessMetrics;
import io.prometheus.metrics.model.registry.MultiCollector;
import io.prometheus.metrics.model.registry.PrometheusRegistry;
import io.prometheus.metrics.model.snapshots.ClassicHistogramBuckets;
import io.prometheus.metrics.model.snapshots.CounterSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.HistogramSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.function.BiConsumer;

/**
 * Encodes one scrape in Prometheus's text format, together with the JVM's metrics. A metric keeps only its largest
 * {@link #MAX_SERIES} series. A broker that nobody scrapes never loads this class, nor the library.
 */
final class PrometheusSink implements MetricSink {
    private static final int MAX_SERIES = 500;
    private static final String PREFIX = "keelmq_";

    private final MetricSnapshots.Builder all = MetricSnapshots.builder();
    private long leftOut;

    @Override
    public void gauges(String name, String help, Map<List<String>, ? extends Number> series) {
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

    @Override
    public void counters(String name, String help, Map<List<String>, ? extends Number> series) {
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

    private void forLargest(Map<List<String>, ? extends Number> series, BiConsumer<Labels, Double> action) {
        leftOut += Math.max(0, series.size() - MAX_SERIES);
        PriorityQueue<Map.Entry<List<String>, ? extends Number>> kept =
                new PriorityQueue<>((a, b) -> largestFirst(b, a));
        for (Map.Entry<List<String>, ? extends Number> one : series.entrySet()) {
            if (kept.size() < MAX_SERIES) {
                kept.add(one);
            } else if (largestFirst(one, kept.element()) < 0) {
                kept.remove();
                kept.add(one);
            }
        }
        // Labels are checked and sorted when they are created, so only the series that stay get any.
        kept.forEach(one -> action.accept(
                Labels.of(one.getKey().toArray(String[]::new)), one.getValue().doubleValue()));
    }

    /** Equal values are ordered by their labels, so that each scrape keeps the same series. */
    private static int largestFirst(
            Map.Entry<List<String>, ? extends Number> a, Map.Entry<List<String>, ? extends Number> b) {
        int order = Double.compare(b.getValue().doubleValue(), a.getValue().doubleValue());
        for (int i = 1; order == 0 && i < a.getKey().size(); i += 2) {
            order = a.getKey().get(i).compareTo(b.getKey().get(i));
        }
        return order;
    }

    @Override
    public void histogram(String name, String help, double[] upperBounds, long[] counts, double sum) {
        all.metricSnapshot(HistogramSnapshot.builder()
                .name(PREFIX + name)
                .help(help)
                .dataPoint(HistogramSnapshot.HistogramDataPointSnapshot.builder()
                        .classicHistogramBuckets(ClassicHistogramBuckets.of(upperBounds, counts))
                        .sum(sum)
                        .build())
                .build());
    }

    @Override
    public byte[] encode() throws IOException {
        gauge("series_left_out", "Series beyond the " + MAX_SERIES + " largest of their metric.", leftOut);
        PrometheusRegistry registry = new PrometheusRegistry();
        registry.register((MultiCollector) all::build);
        JvmMemoryMetrics.builder().register(registry);
        JvmBufferPoolMetrics.builder().register(registry);
        JvmGarbageCollectorMetrics.builder().register(registry);
        JvmThreadsMetrics.builder().register(registry);
        ProcessMetrics.builder().register(registry);
        ByteArrayOutputStream text = new ByteArrayOutputStream();
        ExpositionFormats.init().getPrometheusTextFormatWriter().write(text, registry.scrape());
        return text.toByteArray();
    }
}
