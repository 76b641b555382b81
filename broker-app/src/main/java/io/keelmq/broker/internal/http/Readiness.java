package io.keelmq.broker.internal.http;

import io.keelmq.broker.internal.api.Operations;
import io.keelmq.store.internal.support.ProgressListener;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** How far the start has come, and then what the running broker offers. Any thread. */
public final class Readiness implements ProgressListener {
    /** {@code refusal} gives why sends are refused, and {@code degradation} what is wrong although they are not; or null. */
    public record Running(
            Operations operations,
            Supplier<CompletableFuture<byte[]>> metrics,
            Supplier<@Nullable String> refusal,
            Supplier<@Nullable String> degradation) {}

    private final ProgressListener log;
    private volatile Map<String, Object> starting = Map.of("status", "starting");
    private volatile @Nullable Running running;

    /** Progress is passed on to {@code log}. */
    public Readiness(ProgressListener log) {
        this.log = log;
    }

    @Override
    public void report(String activity, long doneBytes, long totalBytes) {
        log.report(activity, doneBytes, totalBytes);
        if (running == null) {
            starting = Map.of(
                    "status", "recovering",
                    "activity", activity,
                    "doneBytes", doneBytes,
                    "totalBytes", totalBytes,
                    "percent", 100 * doneBytes / Math.max(1, totalBytes));
        }
    }

    public void run(Running value) {
        running = value;
    }

    /** While a member of a group opens its store again. */
    public void suspend() {
        running = null;
        starting = Map.of("status", "starting");
    }

    /** Null during the start. */
    @Nullable
    Running running() {
        return running;
    }

    Map<String, Object> starting() {
        return starting;
    }
}
