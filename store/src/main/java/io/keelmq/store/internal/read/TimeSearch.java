package io.keelmq.store.internal.read;

import io.keelmq.commitlog.internal.LogReader;
import io.keelmq.consumequeue.internal.ConsumeQueue;
import io.keelmq.store.internal.state.LogHistory;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Finds queue offsets by store time. Store times are sorted only between backward jumps of the clock, so each such
 * range is searched separately. It may block on the disk. Thread-safe.
 */
public final class TimeSearch {
    private record Stamp(long offset, long timeMillis) {}

    /** Offsets whose store times never decrease; {@code to} is exclusive. */
    public record SortedRange(long from, long to) {}

    private final CheckedLogReader log;
    private final LogHistory history;

    public TimeSearch(CheckedLogReader log, LogHistory history) {
        this.log = log;
        this.history = history;
    }

    /** Returns the offset of the first message stored at or after the time, or else the end of the queue. */
    public long firstAtOrAfter(ConsumeQueue queue, long timeMillis) throws IOException {
        long offset = 0;
        for (SortedRange range : sortedRangesOf(queue)) {
            offset = firstAtOrAfter(queue, range, timeMillis);
            if (offset < range.to()) {
                break;
            }
        }
        return offset;
    }

    /** Returns the offset of the last message stored at or before the time, or else the minimum offset. */
    long lastAtOrBefore(ConsumeQueue queue, long timeMillis) throws IOException {
        long last = queue.minOffset();
        for (SortedRange range : sortedRangesOf(queue)) {
            long after = firstAfter(queue, range, timeMillis);
            last = after > range.from() ? after - 1 : last;
        }
        return last;
    }

    /** Returns the offsets of exactly the messages stored between the two times, inclusive. */
    List<SortedRange> between(ConsumeQueue queue, long fromMillis, long toMillis) throws IOException {
        List<SortedRange> found = new ArrayList<>();
        for (SortedRange range : sortedRangesOf(queue)) {
            found.add(new SortedRange(firstAtOrAfter(queue, range, fromMillis), firstAfter(queue, range, toMillis)));
        }
        return found;
    }

    private long firstAfter(ConsumeQueue queue, SortedRange range, long timeMillis) throws IOException {
        return timeMillis == Long.MAX_VALUE ? range.to() : firstAtOrAfter(queue, range, timeMillis + 1);
    }

    /** Returns the ranges in offset order. There is at least one, which may be empty. */
    private List<SortedRange> sortedRangesOf(ConsumeQueue queue) throws IOException {
        long from = queue.minOffset();
        long end = Math.max(from, queue.visibleEnd());
        List<SortedRange> ranges = new ArrayList<>();
        for (long jump : history.clockJumps()) {
            long offset = queue.offsetAtPosition(jump);
            if (offset > from && offset < end) {
                ranges.add(new SortedRange(from, offset));
                from = offset;
            }
        }
        ranges.add(new SortedRange(from, end));
        return ranges;
    }

    private long firstAtOrAfter(ConsumeQueue queue, SortedRange range, long timeMillis) throws IOException {
        long low = range.from();
        long high = range.to();
        for (long probe = low; low < high; probe = (low + high) >>> 1) {
            // For retention, the first message is usually young enough.
            Stamp stamp = firstValid(queue, probe, high);
            if (stamp == null || stamp.timeMillis() >= timeMillis) {
                high = probe;
            } else {
                low = stamp.offset() + 1;
            }
        }
        return low;
    }

    /** Returns the store time of the first message at or after the offset, or -1 if there is none. */
    long timeFrom(ConsumeQueue queue, long offset) throws IOException {
        Stamp stamp = firstValid(queue, Math.max(offset, queue.minOffset()), queue.visibleEnd());
        return stamp == null ? -1 : stamp.timeMillis();
    }

    private @Nullable Stamp firstValid(ConsumeQueue queue, long from, long to) throws IOException {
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
