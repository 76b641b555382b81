package io.keelmq.store.internal.delivery;

import io.keelmq.message.internal.MessageDraft;
import io.keelmq.message.internal.Names;
import io.keelmq.message.internal.RecordLink;
import io.keelmq.message.internal.RecordView;
import io.keelmq.store.internal.read.MessageLookup;
import io.keelmq.store.internal.state.Lease;
import io.keelmq.store.internal.state.PendingRecord;
import io.keelmq.store.internal.state.StateChange;
import io.keelmq.store.internal.state.Topic;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * Acknowledges and extends the leases that have moved into pending records. Finding such a record reads the disk, so it
 * takes the delivery lock only afterwards. Thread-safe.
 */
public record LeaseRecords(DeliveryWriter deliveryWriter, PendingReader pendingReader, MessageLookup lookups) {

    /** Adds the records that replace or settle an open lease's record. It runs under the delivery lock. */
    private interface Change {
        boolean addFor(RecordView record) throws IOException;
    }

    /** Leases that have ended already are ignored. */
    CompletableFuture<Void> acknowledge(List<Lease> leases) throws IOException {
        List<CompletableFuture<Boolean>> writes = new ArrayList<>();
        for (Lease lease : leases) {
            writes.add(change(lease, record -> {
                deliveryWriter.add(new StateChange.Settle(PendingRecord.idOf(record)));
                return true;
            }));
        }
        return CompletableFuture.allOf(writes.toArray(CompletableFuture<?>[]::new));
    }

    /** Replaces a lease with one that starts now. The result is whether the lease was still open. */
    CompletableFuture<Boolean> extend(Lease lease, DeliveryService.Extended next, boolean counts) throws IOException {
        return change(lease, record -> {
            Topic topic = pendingReader.destinationOf(record);
            if (topic == null) {
                return false;
            }
            MessageDraft draft = lease.poppedAt(next.popTimeMillis())
                    .draft(next.untilMillis(), counts)
                    .body(record.body())
                    .link(RecordLink.settling(PendingRecord.idOf(record)));
            if (!deliveryWriter.addPending(PendingRecord.LEASES, topic, draft)) {
                throw new IOException("the message is too large to be stored again");
            }
            return true;
        });
    }

    /**
     * Retention may replace the record with a copy at any time. So if the record that was found is settled by the time of
     * the lock, the search is repeated until it finds nothing newer.
     */
    private CompletableFuture<Boolean> change(Lease lease, Change change) throws IOException {
        CompletableFuture<Boolean> result = CompletableFuture.completedFuture(false);
        try (PendingReader reader = pendingReader.duplicate()) {
            for (long tried = RecordLink.NO_PENDING_ID, id; (id = find(lease)) != tried; tried = id) {
                long pendingId = id;
                RecordView record = reader.read(pendingId);
                boolean[] wasOpen = {false};
                result = deliveryWriter.runLocked(() -> {
                    wasOpen[0] = record != null && reader.isOpen(pendingId);
                    boolean changed = record != null && wasOpen[0] && change.addFor(record);
                    // Also without a change, because whatever has settled the record may not be flushed yet.
                    deliveryWriter.matchDurabilityOf(reader.topicAsOf(lease.topic(), Long.MAX_VALUE));
                    return deliveryWriter.write().durable().thenApply(done -> changed);
                });
                if (wasOpen[0] || pendingId == RecordLink.NO_PENDING_ID) {
                    break;
                }
            }
        }
        return result;
    }

    /** Returns the pending id of the lease's open record, or else of its newest, or {@link RecordLink#NO_PENDING_ID}. */
    private long find(Lease lease) throws IOException {
        long[] found = {RecordLink.NO_PENDING_ID};
        var unused = lookups.anyWithId(Names.PENDING_TOPIC, lease.id(), 0, record -> {
            boolean isLease = record.queueId() == PendingRecord.LEASES;
            boolean isOpen = isLease && pendingReader.isOpen(PendingRecord.idOf(record));
            if (isOpen || (isLease && found[0] == RecordLink.NO_PENDING_ID)) {
                found[0] = PendingRecord.idOf(record);
            }
            return isOpen;
        });
        return found[0];
    }
}
