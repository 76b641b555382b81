package io.keelmq.transport.internal;

import java.util.LinkedHashSet;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.stream.Stream;

/**
 * Limits the memory that one event loop's connections hold for frames that have not been handled yet. Above the limit,
 * large frames are read one after another, so that one always completes and frees its memory.
 */
final class MemoryBudget {
    private static final int HUGE_FRAME_BYTES = 512 << 10;

    private final long limitBytes;
    private final Executor loop;
    /** The readers that are in the middle of a large frame, oldest first. */
    private final Set<FrameReader> queue = new LinkedHashSet<>();
    /** Huge frames queue separately, so that a stalled one does not keep ordinary messages waiting. */
    private final Set<FrameReader> hugeQueue = new LinkedHashSet<>();

    private long usedBytes;
    private boolean someoneWaits;

    MemoryBudget(long limitBytes, Executor loop) {
        this.limitBytes = limitBytes;
        this.loop = loop;
    }

    void add(int bytes) {
        usedBytes += bytes;
        if (!isExhausted()) {
            wakeQueues();
        }
    }

    boolean isExhausted() {
        return usedBytes > limitBytes;
    }

    /**
     * How far above the limit the usage is. Each connection can add a few kilobytes, and the first of each queue a
     * whole frame.
     */
    long excessBytes() {
        return usedBytes - limitBytes;
    }

    long limitBytes() {
        return limitBytes;
    }

    boolean hasRoomFor(FrameReader reader) {
        return !isExhausted() || isFirst(reader, queue) || isFirst(reader, hugeQueue);
    }

    private static boolean isFirst(FrameReader reader, Set<FrameReader> queue) {
        return !queue.isEmpty() && queue.iterator().next() == reader;
    }

    /** Whether the reader may continue its large frame. If not, it is woken when that may have changed. */
    boolean admit(FrameReader reader, int frameBytes) {
        (frameBytes > HUGE_FRAME_BYTES ? hugeQueue : queue).add(reader);
        boolean admitted = hasRoomFor(reader);
        someoneWaits |= !admitted;
        return admitted;
    }

    void leave(FrameReader reader) {
        if (queue.remove(reader) || hugeQueue.remove(reader)) {
            wakeQueues();
        }
    }

    private void wakeQueues() {
        if (someoneWaits) {
            someoneWaits = false;
            loop.execute(() ->
                    Stream.concat(queue.stream(), hugeQueue.stream()).toList().forEach(FrameReader::updateReading));
        }
    }
}
