package io.keelmq.http.internal;

import io.keelmq.core.internal.admin.AdminService;
import io.keelmq.core.internal.admin.HealthCheck;
import io.keelmq.core.internal.metrics.MetricsService;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Tracks whether the broker is starting, recovering or running, and holds the services that HTTP may use once it runs. */
public final class Readiness {
    /** The parts of a running core that the HTTP port serves. */
    public record Running(AdminService admin, MetricsService metrics, HealthCheck health) {}

    private static final Map<String, Object> STARTING = Map.of("status", "starting");

    private volatile Map<String, Object> startStatus = STARTING;
    private volatile @Nullable Running running;

    /** Shows a recovery's progress in {@code /health/ready}. */
    public void reportRecovery(String activity, long doneBytes, long totalBytes) {
        if (running == null) {
            startStatus = Map.of(
                    "status", "recovering",
                    "activity", activity,
                    "doneBytes", doneBytes,
                    "totalBytes", totalBytes,
                    "percent", 100 * doneBytes / Math.max(1, totalBytes));
        }
    }

    public void setRunning(Running value) {
        running = value;
    }

    /** For a replica that is about to reopen its store. */
    public void setStarting() {
        running = null;
        startStatus = STARTING;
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
