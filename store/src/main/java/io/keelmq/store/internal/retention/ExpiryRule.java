package io.keelmq.store.internal.retention;

import io.keelmq.commitlog.internal.LogFile;
import io.keelmq.commitlog.internal.LogFiles;
import io.keelmq.commitlog.internal.disk.Disk;
import io.keelmq.commitlog.internal.disk.Time;
import io.keelmq.store.internal.config.RetentionPolicy;
import io.keelmq.store.internal.state.LogHistory;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;

/** Decides which CommitLog files have expired, by age, log size and disk usage. */
public record ExpiryRule(RetentionControl control, LogFiles files, Disk disk, Time time) {
    /**
     * Returns the position before which files may be deleted. The file that holds {@code keepFrom} is always kept, and
     * no file expires by age before {@code minAge}. Copies of pending records do not count towards the size, or each
     * expiry would cause the next.
     */
    long newLogStart(long keepFrom, long logEnd, Duration minAge, Disk.Space space, LogHistory history)
            throws IOException {
        long nowMillis = time.epochMillis();
        RetentionPolicy policy = control.policy();
        boolean byAge = control.consumeAnyHourRequest()
                || space.usedPercent() > policy.anyHourAbovePercent()
                || policy.deleteHours()
                        .contains(Instant.ofEpochMilli(nowMillis)
                                .atZone(policy.zone())
                                .getHour());
        double pressureBytes =
                (space.usedPercent() - policy.forciblyAbovePercent()) / 100 * (double) space.totalBytes();
        long first = files.firstPosition();
        long start = first;
        for (LogFile file : files.all()) {
            long ownBytes = logEnd - file.start() - history.copiedBytesAfter(file.start());
            boolean goes = file.end() <= keepFrom
                    && (ownBytes > policy.maxLogBytes()
                            || ((double) (file.start() - first) < pressureBytes && ownBytes > files.fileBytes())
                            || (byAge
                                    && nowMillis - disk.modifiedEpochMillis(file.path())
                                            >= Math.max(policy.maxAge().toMillis(), minAge.toMillis())));
            if (!goes) {
                break;
            }
            start = file.end();
        }
        return start;
    }
}
