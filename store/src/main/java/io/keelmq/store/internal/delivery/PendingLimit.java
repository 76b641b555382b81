package io.keelmq.store.internal.delivery;

import io.keelmq.store.internal.pending.PendingIndex;
import io.keelmq.store.internal.state.PendingRecord;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Limits the number and size of pending records, so that retention can always copy them and their index fits the heap.
 */
public record PendingLimit(PendingIndex pendingIndex, LongSupplier maxLogBytes) {
    /** A block takes about 250 bytes, and twice that while a checkpoint is saved. */
    private static final long MAX_BLOCKS = Runtime.getRuntime().maxMemory() / 2048;

    /** A half message that has been checked takes about 150 bytes more, and twice that while a checkpoint is saved. */
    private static final long MAX_TRANSACTIONS = Runtime.getRuntime().maxMemory() / 1024;

    @Nullable
    String refusal() {
        if (pendingIndex.bytes() > maxLogBytes.getAsLong() / 2) {
            return "delayed and half messages already take half of maxLogBytes, which is the most that can outlive retention";
        }
        return pendingIndex.blocks() > MAX_BLOCKS || pendingIndex.count(PendingRecord.TRANSACTIONS) > MAX_TRANSACTIONS
                ? "the heap has no room to track more delayed and half messages"
                : null;
    }
}
