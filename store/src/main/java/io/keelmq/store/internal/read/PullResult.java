package io.keelmq.store.internal.read;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Holds the messages and next offset that a pull returns. It keeps CommitLog files mapped, so it must be closed. Any
 * thread may close it, more than once.
 */
public final class PullResult implements AutoCloseable {
    public enum Status {
        FOUND,
        /** There were entries, but none to serve. Continue at the next offset. */
        NO_MATCH,
        /** The {@link GroupFilterPolicy} stopped the read at the next offset, with nothing to serve before it. */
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

    /**
     * Returns read-only slices of the log, each with one or more whole records. Accessing them after {@link #close}
     * crashes the JVM.
     */
    public List<ByteBuffer> records() {
        return records;
    }

    public int messages() {
        return messages;
    }

    /** Returns the messages that must be dead-lettered or forwarded before the group is told the next offset. */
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
