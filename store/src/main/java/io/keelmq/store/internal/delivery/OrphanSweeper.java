package io.keelmq.store.internal.delivery;

import io.keelmq.store.internal.state.DeliveryState;
import io.keelmq.store.internal.state.PendingRecord;
import java.io.IOException;

/**
 * Settles the pending records of deleted topics and consumer groups, so that they stop counting against the {@link
 * PendingLimit}. It reads every pending record, so it runs only when the limit is reached, on the housekeeping thread.
 */
public final class OrphanSweeper {
    private final PendingScanner pending;
    private final DeliveryState state;
    private final PendingLimit limit;
    private long sweptDeletion = -1;

    public OrphanSweeper(PendingScanner pending, DeliveryState state, PendingLimit limit) {
        this.pending = pending;
        this.state = state;
        this.limit = limit;
    }

    public void sweepIfNeeded() throws IOException {
        long lastDeletion = state.lastDeletion();
        if (lastDeletion <= sweptDeletion || limit.refusal() == null) {
            return;
        }
        for (int kind = 0; kind < PendingRecord.KINDS; kind++) {
            pending.forEach(kind, (record, destination) -> {}); // the scan itself settles the orphans
        }
        sweptDeletion = lastDeletion;
    }
}
