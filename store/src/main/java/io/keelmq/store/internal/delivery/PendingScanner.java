package io.keelmq.store.internal.delivery;

import io.keelmq.message.internal.RecordLink;
import io.keelmq.message.internal.RecordView;
import io.keelmq.store.internal.pending.PendingIndex;
import io.keelmq.store.internal.state.PendingRecord;
import io.keelmq.store.internal.state.StateChange;
import io.keelmq.store.internal.state.Topic;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Visits all pending records of a kind, and settles those that are lost or whose destination has been deleted. */
public final class PendingScanner {
    /** Bounds how long one step holds the delivery lock. */
    private static final int RECORDS_PER_STEP = 1024;

    /** Runs under the delivery lock. What it adds to the {@link DeliveryWriter} is written at the end of the step. */
    interface Visitor {
        void visit(RecordView record, Topic destination) throws IOException;
    }

    private final DeliveryWriter deliveryWriter;
    private final PendingReader pendingReader;
    private final PendingIndex pendingIndex;

    public PendingScanner(DeliveryWriter deliveryWriter, PendingReader pendingReader, PendingIndex pendingIndex) {
        this.deliveryWriter = deliveryWriter;
        this.pendingReader = pendingReader;
        this.pendingIndex = pendingIndex;
    }

    void forEach(int kind, Visitor visitor) throws IOException {
        for (long next = PendingRecord.id(kind, 0); next != RecordLink.NO_PENDING_ID; ) {
            long from = next;
            next = deliveryWriter.runLocked(() -> visitSome(from, visitor));
        }
    }

    /** For a visitor of leases. See {@link PendingReader#readLeasedMessage}. */
    @Nullable
    RecordView leasedMessageOf(RecordView lease) throws IOException {
        return pendingReader.readLeasedMessage(lease);
    }

    /** Returns the pending id to continue with. */
    private long visitSome(long from, Visitor visitor) throws IOException {
        long pendingId = pendingIndex.nextOpen(from);
        for (int count = 0;
                pendingId != RecordLink.NO_PENDING_ID && count < RECORDS_PER_STEP && !deliveryWriter.isLarge();
                count++) {
            RecordView record = pendingReader.read(pendingId);
            Topic destination = record == null ? null : pendingReader.destinationOf(record);
            if (record != null && destination != null) {
                visitor.visit(record, destination);
            } else {
                deliveryWriter.add(new StateChange.Settle(pendingId));
            }
            pendingId = pendingIndex.nextOpen(pendingId + 1);
        }
        var unused = deliveryWriter.write();
        return pendingId;
    }
}
