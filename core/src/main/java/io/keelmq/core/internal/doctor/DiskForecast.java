package io.keelmq.core.internal.doctor;

import io.keelmq.commitlog.internal.disk.Disk;
import io.keelmq.core.internal.stats.TrafficHistory;
import io.keelmq.core.internal.stats.WindowedCounter;
import io.keelmq.store.internal.StoreMonitor;
import io.keelmq.store.internal.config.RetentionPolicy;
import java.time.Duration;
import java.util.Optional;

/** Estimates when the disk will be full, from the write rate of the last day. */
public record DiskForecast(StoreMonitor store, TrafficHistory history) {
    /** Empty if retention stops the log's growth before that. */
    public Optional<Duration> timeLeft(Disk.Space space) {
        double bytesPerSecond =
                history.logBytes.over(WindowedCounter.Window.DAY).perSecond();
        RetentionPolicy retention = store.retention().policy();
        StoreMonitor.LogPositions log = store.log();
        double finalBytes = Math.min(
                (double) retention.maxLogBytes(),
                bytesPerSecond * (double) retention.maxAge().toSeconds());
        long usableBytes = store.usableBytes(space);
        if (bytesPerSecond == 0
                || space.totalBytes() == 0
                || finalBytes - (double) (log.written() - log.start()) <= (double) usableBytes) {
            return Optional.empty();
        }
        return Optional.of(Duration.ofSeconds((long) ((double) usableBytes / bytesPerSecond)));
    }
}
