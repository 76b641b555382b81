package io.keelmq.core.internal.metrics;

import io.keelmq.common.internal.users.Role;
import io.keelmq.core.internal.inspect.AdminExecutor;
import io.keelmq.core.internal.session.Principal;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** Collects the broker's metrics for a monitoring system, on the monitoring thread. */
public final class MetricsService {
    private final MetricsCollector collector;
    private final AdminExecutor executor;

    public MetricsService(MetricsCollector collector, AdminExecutor executor) {
        this.collector = collector;
        this.executor = executor;
    }

    /** Completes with what the sink has encoded. */
    public CompletableFuture<byte[]> scrape(Principal principal, Supplier<MetricSink> newSink) {
        principal.requireRole(Role.MONITOR);
        return executor.submit(AdminExecutor.Lane.MONITORING, () -> {
            MetricSink sink = newSink.get();
            collector.collect(sink);
            return sink.encode();
        });
    }
}
