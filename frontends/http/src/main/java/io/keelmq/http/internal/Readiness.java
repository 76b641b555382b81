package io.keelmq.http.internal;

import io.keelmq.core.internal.admin.AdminService;
import io.keelmq.core.internal.admin.HealthCheck;
import io.keelmq.core.internal.metrics.MetricsService;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Tracks whether the broker is starting, recovering or running, and holds the services that HTTP may use once it runs. */
public final class Readiness {
    /** The parts of a running core that the HTTP port serves. */
    public record Running(AdminService admin, MetricsService metrics, HealthCheck health) {}

    private static final Map<String, Object> STARTING = Map.of("status", "starting");
    private static final int REOPEN_SECONDS = 3;

    private volatile Map<String, Object> startStatus = STARTING;
    private volatile @Nullable Running running;
    private volatile CompletableFuture<?> reopened = CompletableFuture.completedFuture(null);

    /** Shows a recovery's progress in {@code /health/ready}. */
    public void reportRecovery(String activity, long doneBytes, long totalBytes) {
        report(activity, "Bytes", doneBytes, totalBytes);
    }

    /** Like {@link #reportRecovery}, for a pass over the files of all queues. */
    public void reportQueueRecovery(String activity, int doneQueues, int totalQueues) {
        report(activity, "Queues", doneQueues, totalQueues);
    }

    private void report(String activity, String unit, long done, long total) {
        if (running == null) {
            startStatus = Map.ofEntries(
                    Map.entry("status", "recovering"),
                    Map.entry("activity", activity),
                    Map.entry("done" + unit, done),
                    Map.entry("total" + unit, total),
                    Map.entry("percent", 100 * done / Math.max(1, total)));
        }
    }

    public void setRunning(Running value) {
        running = value;
        reopened.complete(null);
    }

    /** For a replica that is about to reopen its store. */
    public void setStarting() {
        if (running != null) {
            reopened = new CompletableFuture<Boolean>().completeOnTimeout(false, REOPEN_SECONDS, TimeUnit.SECONDS);
        }
        running = null;
        startStatus = STARTING;
    }

    /** Completes when a replica has reopened its store, or has taken longer for that than a change of role needs. */
    CompletableFuture<?> reopened() {
        return reopened;
    }

    /** Null during a start. */
    @Nullable
    Running running() {
        return running;
    }

    Map<String, Object> startStatus() {
        return startStatus;
    }
}
