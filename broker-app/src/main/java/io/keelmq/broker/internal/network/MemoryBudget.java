package io.keelmq.broker.internal.network;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Executor;

/**
 * Bounds what the connections of one event loop hold in half-read frames and large unsent answers. When it is used
 * up, large frames are read one after another, so that one always gets through and frees its memory.
 */
final class MemoryBudget {
    private final long limitBytes;
    private final Executor loop;
    /** Those in the middle of a large frame, oldest first. */
    private final Set<FrameReader> line = new LinkedHashSet<>();

    private long usedBytes;
    private boolean someoneWaits;

    MemoryBudget(long limitBytes, Executor loop) {
        this.limitBytes = limitBytes;
        this.loop = loop;
    }

    void add(int bytes) {
        usedBytes += bytes;
        if (!isExhausted()) {
            wakeLine();
        }
    }

    boolean isExhausted() {
        return usedBytes > limitBytes;
    }

    boolean hasRoomFor(FrameReader reader) {
        return !isExhausted() || (!line.isEmpty() && line.iterator().next() == reader);
    }

    /** Whether the reader may go on with its large frame. If not, it is told to ask again when that may have changed. */
    boolean admit(FrameReader reader) {
        line.add(reader);
        boolean admitted = hasRoomFor(reader);
        someoneWaits |= !admitted;
        return admitted;
    }

    void leave(FrameReader reader) {
        if (!line.isEmpty() && line.remove(reader)) {
            wakeLine();
        }
    }

    private void wakeLine() {
        if (someoneWaits) {
            someoneWaits = false;
            loop.execute(() -> List.copyOf(line).forEach(FrameReader::updateReading));
        }
    }
}
