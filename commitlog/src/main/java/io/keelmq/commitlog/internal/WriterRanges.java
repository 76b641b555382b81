package io.keelmq.commitlog.internal;

import java.util.Arrays;
import java.util.List;

/**
 * Tracks which ranges of the CommitLog were written by RocketMQ and which by KeelMQ. In RocketMQ's ranges only the body
 * checksum is checked, because a valid record there may have no whole-record checksum or a stale one. The dispatcher's
 * scanner updates it, and any thread may read it.
 */
public final class WriterRanges {
    /**
     * The positions at which the writer changes, ascending: RocketMQ from the first, KeelMQ from the second, and so on.
     */
    private volatile long[] changes;

    public WriterRanges(List<Long> changes) {
        this.changes = changes.stream().mapToLong(Long::longValue).toArray();
    }

    /** Returns the changes for a log that has not been scanned yet, all of which counts as RocketMQ's. */
    public static List<Long> unknown() {
        return List.of(0L);
    }

    public List<Long> changes() {
        return Arrays.stream(changes).boxed().toList();
    }

    public boolean isWrittenByRocketMq(long position) {
        int found = Arrays.binarySearch(changes, position);
        int passed = found >= 0 ? found + 1 : -found - 1;
        return passed % 2 == 1;
    }

    void set(long from, boolean byRocketMq) {
        if (isWrittenByRocketMq(from) != byRocketMq) {
            long[] before = changes;
            int count = before.length;
            boolean undoesLast = count > 0 && before[count - 1] == from;
            long[] after = Arrays.copyOf(before, undoesLast ? count - 1 : count + 1);
            if (!undoesLast) {
                after[count] = from;
            }
            changes = after;
        }
    }
}
