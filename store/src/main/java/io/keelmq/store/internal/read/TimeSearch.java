package io.keelmq.store.internal.read;

import io.keelmq.commitlog.internal.LogReader;
import io.keelmq.consumequeue.internal.ConsumeQueue;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Finds offsets by the time of storing. It may wait for the disk. Any thread. */
public final class TimeSearch {
    private record Stamp(long offset, long timeMillis) {}

    private final LogAccess log;

    public TimeSearch(LogAccess log) {
        this.log = log;
    }

    /** The first message stored at or after the time; else the end. */
    public long firstAtOrAfter(ConsumeQueue queue, long timeMillis) throws IOException {
        long low = queue.lowest();
        long high = queue.visibleEnd();
        for (long probe = low; low < high; probe = (low + high) >>> 1) { // retention mostly finds the first still young
            Stamp stamp = firstSound(queue, probe, high);
            if (stamp == null || stamp.timeMillis() >= timeMillis) {
                high = probe;
            } else {
                low = stamp.offset() + 1;
            }
        }
        return low;
    }

    /** The last message stored at or before the time; else the lowest offset. */
    long lastAtOrBefore(ConsumeQueue queue, long timeMillis) throws IOException {
        long after = timeMillis == Long.MAX_VALUE ? queue.visibleEnd() : firstAtOrAfter(queue, timeMillis + 1);
        return Math.max(queue.lowest(), after - 1);
    }

    /** Of the first message at or behind the offset; -1 if there is none. */
    long timeFrom(ConsumeQueue queue, long offset) throws IOException {
        Stamp stamp = firstSound(queue, Math.max(offset, queue.lowest()), queue.visibleEnd());
        return stamp == null ? -1 : stamp.timeMillis();
    }

    private @Nullable Stamp firstSound(ConsumeQueue queue, long from, long to) throws IOException {
        try (LogReader reader = log.newReader()) {
            for (long offset = from; offset < to; offset++) {
                if (log.read(reader, queue, offset)) {
                    return new Stamp(offset, reader.record().storeTimeMillis());
                }
            }
            return null;
        }
    }
}
