package io.keelmq.transport.internal;

import java.nio.ByteBuffer;

/**
 * Buffers the bytes that a connection has read and not yet handled. It grows only as they arrive, and takes no memory
 * when empty.
 */
final class InputBuffer {
    private static final ByteBuffer NONE = ByteBuffer.allocate(0);
    private static final int MIN_BYTES = 2048;

    private final MemoryBudget budget;
    private ByteBuffer bytes = NONE;
    private int from;
    private int to;

    InputBuffer(MemoryBudget budget) {
        this.budget = budget;
    }

    ByteBuffer bytes() {
        return bytes;
    }

    int from() {
        return from;
    }

    int to() {
        return to;
    }

    int size() {
        return to - from;
    }

    /** {@code expectedSize} is how large the buffer will get, if that is known. It only caps the growth. */
    void append(ByteBuffer source, int at, int count, int expectedSize) {
        if (count > bytes.capacity() - to) {
            moveTo(Math.max(size() + count, Math.min(expectedSize, Math.max(MIN_BYTES, 2 * size()))));
        }
        if (count > 0) {
            bytes.put(to, source, at, count);
            to += count;
        }
    }

    void dropUpTo(int index) {
        from = index;
        if (size() == 0 || bytes.capacity() > Math.max(MIN_BYTES, 4 * size())) {
            moveTo(size());
        }
    }

    private void moveTo(int capacity) {
        ByteBuffer moved = capacity == 0 ? NONE : ByteBuffer.allocate(capacity).put(0, bytes, from, size());
        budget.add(capacity - bytes.capacity());
        bytes = moved;
        to -= from;
        from = 0;
    }
}
