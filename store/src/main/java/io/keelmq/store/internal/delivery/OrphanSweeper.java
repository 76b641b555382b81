package io.keelmq.store.internal.delivery;

import io.keelmq.message.internal.RecordLink;
import io.keelmq.message.internal.RecordView;
import io.keelmq.store.internal.pending.PendingIndex;
import io.keelmq.store.internal.state.DeliveryState;
import io.keelmq.store.internal.state.PendingRecord;
import io.keelmq.store.internal.state.StateChange;
import java.io.IOException;

/**
 * Settles the pending records of deleted topics and consumer groups, so that they stop counting against the {@link
 * PendingLimit}. It reads every pending record, so it runs only when the limit is reached, on the housekeeping thread.
 */
public final class OrphanSweeper {
    private static final int RECORDS_PER_STEP = 1024;

    private final DeliveryWriter deliveryWriter;
    private final PendingReader pendingReader;
    private final PendingIndex pendingIndex;
    private final DeliveryState state;
    private final PendingLimit limit;
    private long sweptDeletion = -1;

    public OrphanSweeper(
            DeliveryWriter deliveryWriter,
            PendingReader pendingReader,
            PendingIndex pendingIndex,
            DeliveryState state,
            PendingLimit limit) {
        this.deliveryWriter = deliveryWriter;
        this.pendingReader = pendingReader;
        this.pendingIndex = pendingIndex;
        this.state = state;
        this.limit = limit;
    }

    public void sweepIfNeeded() throws IOException {
        long lastDeletion = state.lastDeletion();
        if (lastDeletion <= sweptDeletion || limit.refusal() == null) {
            return;
        }
        for (int kind = 0; kind < PendingRecord.KINDS; kind++) {
            for (long next = PendingRecord.id(kind, 0); next != RecordLink.NO_PENDING_ID; ) {
                long from = next;
                next = deliveryWriter.runLocked(() -> sweepSome(from));
            }
        }
        sweptDeletion = lastDeletion;
    }

    /** Returns the pending id to continue with. */
    private long sweepSome(long from) throws IOException {
        long pendingId = pendingIndex.nextOpen(from);
        for (int count = 0; pendingId != RecordLink.NO_PENDING_ID && count < RECORDS_PER_STEP; count++) {
            RecordView record = pendingReader.read(pendingId);
            if (record != null && pendingReader.destinationOf(record) == null) {
                deliveryWriter.add(new StateChange.Settle(pendingId));
            }
            pendingId = pendingIndex.nextOpen(pendingId + 1);
        }
        var unused = deliveryWriter.write();
        return pendingId;
    }
}
