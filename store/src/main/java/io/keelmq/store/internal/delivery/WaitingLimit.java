package io.keelmq.store.internal.delivery;

import io.keelmq.store.internal.tickets.Tickets;
import org.jspecify.annotations.Nullable;

/** Bounds what waits, so that it can always be written forward, and so that its tickets fit the heap. */
record WaitingLimit(Tickets tickets, long maxLogBytes) {
    /** A block takes about 250 bytes, and twice that while a checkpoint is saved. */
    private static final long MAX_BLOCKS = Runtime.getRuntime().maxMemory() / 2048;

    @Nullable
    String refusal() {
        if (tickets.bytes() > maxLogBytes / 2) {
            return "delayed and half messages already take half of maxLogBytes, which is the most that can outlive retention";
        }
        return tickets.blocks() > MAX_BLOCKS ? "the heap has no room to track more delayed and half messages" : null;
    }
}
