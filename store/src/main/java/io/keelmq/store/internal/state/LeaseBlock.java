package io.keelmq.store.internal.state;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Holds one consumer group's leases among 64 consecutive offsets of a queue. The leases of one pop form a <i>run</i>: a
 * bitmap of the offsets, with one pop time and deadline. An offset is in at most one run. Immutable.
 */
public final class LeaseBlock {
    public static final int SIZE = Long.SIZE;

    private static final int OFFSETS = 0;
    private static final int POP_TIME = 1;

    /** Its sign bit is set if the expiry does not count as a delivery attempt. */
    private static final int DEADLINE = 2;

    private static final int RUN_WORDS = 3;

    /** One lease, with what its expiry needs. {@code counts} says whether the expiry counts as a delivery attempt. */
    public record Entry(Lease lease, long untilMillis, boolean counts) {}

    private final long firstOffset;

    /** Plain numbers, because a million messages that were popped one by one must fit the heap. */
    private final long[] runs;

    private LeaseBlock(long firstOffset, long[] runs) {
        this.firstOffset = firstOffset;
        this.runs = runs;
    }

    /** Returns the blocks for leases on these offsets, which must be in ascending order. */
    public static List<LeaseBlock> of(long[] offsets, long popTimeMillis, long untilMillis, boolean counts) {
        List<LeaseBlock> blocks = new ArrayList<>(2);
        long deadline = deadlineOf(untilMillis, counts);
        for (int next = 0; next < offsets.length; ) {
            long first = firstOffsetOf(offsets[next]);
            long bits = 0;
            for (; next < offsets.length && offsets[next] < first + SIZE; next++) {
                bits |= bitOf(offsets[next]);
            }
            blocks.add(new LeaseBlock(first, new long[] {bits, popTimeMillis, deadline}));
        }
        return blocks;
    }

    /** Returns the first offset of the block that this offset belongs to. */
    public static long firstOffsetOf(long offset) {
        return offset & -SIZE;
    }

    public static long bitOf(long offset) {
        return 1L << offset;
    }

    public long firstOffset() {
        return firstOffset;
    }

    /** Returns a bitmap of the leased offsets. */
    public long offsets() {
        long bits = 0;
        for (int run = 0; run < runs.length; run += RUN_WORDS) {
            bits |= runs[run + OFFSETS];
        }
        return bits;
    }

    /** Returns the earliest deadline. */
    public long dueMillis() {
        long due = PendingRecord.NEVER;
        for (int run = 0; run < runs.length; run += RUN_WORDS) {
            due = Math.min(due, runs[run + DEADLINE] & Long.MAX_VALUE);
        }
        return due;
    }

    int runBytes() {
        return runs.length * Long.BYTES;
    }

    boolean has(long offset, long popTimeMillis) {
        int run = runOf(offset);
        return run >= 0 && runs[run + POP_TIME] == popTimeMillis;
    }

    boolean has(Entry entry) {
        long offset = entry.lease().offset();
        return has(offset, entry.lease().popTimeMillis())
                && runs[runOf(offset) + DEADLINE] == deadlineOf(entry.untilMillis(), entry.counts());
    }

    private int runOf(long offset) {
        for (int run = 0; run < runs.length; run += RUN_WORDS) {
            if ((runs[run + OFFSETS] & bitOf(offset)) != 0) {
                return run;
            }
        }
        return -1;
    }

    private static long deadlineOf(long untilMillis, boolean counts) {
        return counts ? untilMillis : untilMillis | Long.MIN_VALUE;
    }

    /** Returns the leases, run by run. */
    public List<Entry> entries(OffsetKey key) {
        List<Entry> entries = new ArrayList<>();
        for (int run = 0; run < runs.length; run += RUN_WORDS) {
            long deadline = runs[run + DEADLINE];
            for (long bits = runs[run + OFFSETS]; bits != 0; bits &= bits - 1) {
                long offset = firstOffset + Long.numberOfTrailingZeros(bits);
                Lease lease = new Lease(key.group(), key.topic(), key.queueId(), offset, runs[run + POP_TIME]);
                entries.add(new Entry(lease, deadline & Long.MAX_VALUE, deadline >= 0));
            }
        }
        return entries;
    }

    LeaseBlock without(long offsets) {
        long[] kept = new long[runs.length];
        int length = 0;
        for (int run = 0; run < runs.length; run += RUN_WORDS) {
            if ((runs[run + OFFSETS] & ~offsets) != 0) {
                System.arraycopy(runs, run, kept, length, RUN_WORDS);
                kept[length + OFFSETS] &= ~offsets;
                length += RUN_WORDS;
            }
        }
        return new LeaseBlock(firstOffset, length == kept.length ? kept : Arrays.copyOf(kept, length));
    }

    /** Adds the other block's leases, which replace those on the same offsets. */
    LeaseBlock with(LeaseBlock other) {
        long[] kept = without(other.offsets()).runs;
        long[] all = Arrays.copyOf(kept, kept.length + other.runs.length);
        System.arraycopy(other.runs, 0, all, kept.length, other.runs.length);
        return new LeaseBlock(firstOffset, all);
    }

    void writeTo(FieldCodec out) {
        out.putLong(firstOffset).putInt(runs.length / RUN_WORDS);
        for (long word : runs) {
            out.putLong(word);
        }
    }

    static LeaseBlock read(ByteBuffer in) {
        long firstOffset = in.getLong();
        long[] runs = new long[in.getInt() * RUN_WORDS];
        Arrays.setAll(runs, word -> in.getLong());
        return new LeaseBlock(firstOffset, runs);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof LeaseBlock block && firstOffset == block.firstOffset && Arrays.equals(runs, block.runs);
    }

    @Override
    public int hashCode() {
        return 31 * Long.hashCode(firstOffset) + Arrays.hashCode(runs);
    }
}
