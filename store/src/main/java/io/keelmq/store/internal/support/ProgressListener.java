package io.keelmq.store.internal.support;

import io.keelmq.commitlog.internal.disk.Time;
import java.util.concurrent.TimeUnit;
import org.slf4j.LoggerFactory;

/** Receives frequent progress reports from a long scan of the CommitLog, such as a replay or a verification. */
public interface ProgressListener {
    void report(String activity, long doneBytes, long totalBytes);

    /** Reports a pass over the files of all queues. */
    default void reportQueues(String activity, int doneQueues, int totalQueues) {}

    /**
     * Logs a line every two seconds, so a short scan logs nothing. It also logs the start of each pass over many queues,
     * because a start or stop makes several.
     */
    static ProgressListener logged(Time time) {
        return new ProgressListener() {
            private static final int MANY_QUEUES = 10_000;

            private long lastLineNanos;

            @Override
            public void report(String activity, long doneBytes, long totalBytes) {
                if (isDue(doneBytes)) {
                    log(activity, 100 * doneBytes / Math.max(1, totalBytes), doneBytes >> 20, totalBytes >> 20, "MiB");
                }
            }

            @Override
            public void reportQueues(String activity, int doneQueues, int totalQueues) {
                if (isDue(doneQueues) || (doneQueues == 0 && totalQueues >= MANY_QUEUES)) {
                    log(activity, 100L * doneQueues / totalQueues, doneQueues, totalQueues, "queues");
                }
            }

            private boolean isDue(long done) {
                long now = time.monotonicNanos();
                boolean due = done > 0 && now - lastLineNanos >= TimeUnit.SECONDS.toNanos(2);
                lastLineNanos = due || done == 0 ? now : lastLineNanos;
                return due;
            }

            private static void log(String activity, long percent, long done, long total, String unit) {
                LoggerFactory.getLogger(ProgressListener.class)
                        .info("{}: {}% ({} of {} {})", activity, percent, done, total, unit);
            }
        };
    }
}
