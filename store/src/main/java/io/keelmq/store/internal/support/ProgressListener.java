package io.keelmq.store.internal.support;

import io.keelmq.commitlog.internal.disk.Time;
import java.util.concurrent.TimeUnit;
import org.slf4j.LoggerFactory;

/** Receives frequent progress reports from a long scan of the CommitLog, such as a replay or a verification. */
public interface ProgressListener {
    void report(String activity, long doneBytes, long totalBytes);

    /** Logs a line every two seconds, so a short scan logs nothing. */
    static ProgressListener logged(Time time) {
        return new ProgressListener() {
            private long lastLineNanos;

            @Override
            public void report(String activity, long doneBytes, long totalBytes) {
                long now = time.monotonicNanos();
                if (doneBytes == 0) {
                    lastLineNanos = now;
                } else if (now - lastLineNanos >= TimeUnit.SECONDS.toNanos(2)) {
                    lastLineNanos = now;
                    LoggerFactory.getLogger(ProgressListener.class)
                            .info(
                                    "{}: {}% ({} of {} MiB)",
                                    activity,
                                    100 * doneBytes / Math.max(1, totalBytes),
                                    doneBytes >> 20,
                                    totalBytes >> 20);
                }
            }
        };
    }
}
