package io.keelmq.store.internal.read;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** The answer to a pull. It keeps log files mapped, so it must be closed; any thread may do that, more than once. */
public final class PullResult implements AutoCloseable {
    public enum Status {
        FOUND,
        /** There were entries, but none to serve; go on at the next offset. */
        NO_MATCH,
        /** There is none to serve before the next offset, where the {@link GroupFilterPolicy} has stopped the read. */
        BLOCKED,
        AT_END,
        BELOW_MIN,
        BEYOND_END
    }

    private final Status status;
    private final long nextOffset;
    private final long minOffset;
    private final long maxOffset;
    private final List<ByteBuffer> records;
    private final int messages;
    private final List<SkippedMessage> skipped;
    private final AtomicReference<@Nullable Runnable> release;

    PullResult(Status status, long nextOffset, long minOffset, long maxOffset) {
        this(status, nextOffset, minOffset, maxOffset, List.of(), 0, List.of(), null);
    }

    PullResult(
            Status status,
            long nextOffset,
            long minOffset,
            long maxOffset,
            List<ByteBuffer> records,
            int messages,
            List<SkippedMessage> skipped,
            @Nullable Runnable release) {
        this.skipped = skipped;
        this.status = status;
        this.nextOffset = nextOffset;
        this.minOffset = minOffset;
        this.maxOffset = maxOffset;
        this.records = records;
        this.messages = messages;
        this.release = new AtomicReference<>(release);
    }

    public Status status() {
        return status;
    }

    public long nextOffset() {
        return nextOffset;
    }

    public long minOffset() {
        return minOffset;
    }

    public long maxOffset() {
        return maxOffset;
    }

    /** Read-only slices of the log, each of one or more whole records. Touching them after {@link #close} kills the process. */
    public List<ByteBuffer> records() {
        return records;
    }

    public int messages() {
        return messages;
    }

    /** These must be among the group's dead letters before it learns of the next offset. */
    public List<SkippedMessage> skipped() {
        return skipped;
    }

    public int bytes() {
        int bytes = 0;
        for (ByteBuffer slice : records) {
            bytes += slice.capacity();
        }
        return bytes;
    }

    @Override
    public void close() {
        Runnable pending = release.getAndSet(null);
        if (pending != null) {
            pending.run();
        }
    }
}
