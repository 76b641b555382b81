package io.keelmq.commitlog.internal;

import java.util.Arrays;
import java.util.List;

/**
 * Which stretches of the log RocketMQ wrote. There only the body's checksum counts, since a sound record may carry no
 * whole-record checksum or a stale one. The dispatcher's scanner writes this; any thread reads it.
 */
public final class WriterRanges {
    /** Where the author changes, in order: RocketMQ from the first on, we from the second, and so on. */
    private volatile long[] changes;

    public WriterRanges(List<Long> changes) {
        this.changes = changes.stream().mapToLong(Long::longValue).toArray();
    }

    /** For a log of which nothing is known yet. */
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
