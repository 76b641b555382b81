package io.keelmq.store.internal.delivery;

import io.keelmq.commitlog.internal.Flusher;
import io.keelmq.consumequeue.internal.ConsumeQueue;
import io.keelmq.message.internal.MessageDraft;
import io.keelmq.message.internal.RecordLink;
import io.keelmq.store.internal.dispatch.QueueTable;
import io.keelmq.store.internal.metadata.MetadataStore;
import io.keelmq.store.internal.state.DeliveryState;
import io.keelmq.store.internal.state.Lease;
import io.keelmq.store.internal.state.LeaseBlock;
import io.keelmq.store.internal.state.LeaseTable;
import io.keelmq.store.internal.state.OffsetKey;
import io.keelmq.store.internal.state.PendingRecord;
import io.keelmq.store.internal.state.StateChange;
import io.keelmq.store.internal.state.Topic;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * Moves leases from the {@link LeaseTable} into pending records of their own. A lease needs one when it expires, so that
 * its retry can settle it atomically, and when its message must be copied out of a log file or handed back to RocketMQ.
 * Callers must not hold the delivery lock, so that no flush happens under it.
 */
public record LeaseExporter(
        DeliveryWriter deliveryWriter,
        LeaseTable table,
        DeliveryState state,
        MetadataStore metadata,
        QueueTable queues,
        Flusher flusher) {
    private static final int LEASES_PER_STEP = 192;

    /** What one step has written: its size, and the CommitLog offset of its last record. */
    private record Step(int bytes, long lastPosition) {}

    /** Exports some of the leases whose deadline has come, and returns the size of their records. */
    int exportDue(long nowMillis) throws IOException {
        if (table.nextDueMillis() > nowMillis) {
            return 0;
        }
        deliveryWriter.requireSpace();
        return export(table.dueBy(nowMillis, LEASES_PER_STEP));
    }

    /** Exports the leases of all messages before this CommitLog offset, and returns the size of their records. */
    long exportBefore(long position) throws IOException {
        long bytes = 0;
        for (OffsetKey key : deliveryWriter.runLocked(table::summaries).keySet()) {
            ConsumeQueue queue = queues.find(key.topic(), key.queueId());
            long end = queue == null
                    ? Long.MAX_VALUE
                    : position > queue.lastPosition() ? queue.next() : queue.offsetAtPosition(position);
            LeaseTable.Selection selected = table.before(key, end, LEASES_PER_STEP);
            while (!selected.entries().isEmpty()) {
                bytes += export(selected);
                selected = table.before(key, end, LEASES_PER_STEP);
            }
        }
        return bytes;
    }

    /**
     * The pop must be on disk before its lease's record, and that record before whatever settles it. Otherwise a power loss
     * could keep the later record alone, and the message would be delivered twice.
     */
    private int export(LeaseTable.Selection selected) throws IOException {
        flusher.flushThrough(selected.position());
        Step step = deliveryWriter.runLocked(() -> {
            long lastDeletion = state.lastDeletion();
            List<Lease> added = new ArrayList<>();
            for (LeaseBlock.Entry entry : selected.entries()) {
                if (table.has(entry)) { // it may have been acknowledged or extended during the flush
                    add(entry, added);
                }
            }
            int bytes = deliveryWriter.addedBytes();
            List<DeliveryWriter.Location> written = deliveryWriter.write().locations();
            settleOfDeletedGroups(added, written, lastDeletion);
            return new Step(
                    bytes,
                    written.isEmpty() ? -1 : written.get(written.size() - 1).position());
        });
        flusher.flushThrough(step.lastPosition());
        return step.bytes();
    }

    /** A group can be deleted at any time. If its deletion precedes the records, it does not end them. */
    private void settleOfDeletedGroups(List<Lease> leases, List<DeliveryWriter.Location> records, long lastDeletion)
            throws IOException {
        for (int i = 0; i < records.size(); i++) {
            if (state.wasGroupDeletedSince(leases.get(i).group(), lastDeletion)) {
                deliveryWriter.add(new StateChange.Settle(
                        PendingRecord.id(PendingRecord.LEASES, records.get(i).offset())));
            }
        }
        var unused = deliveryWriter.write();
    }

    private void add(LeaseBlock.Entry entry, List<Lease> added) throws IOException {
        Lease lease = entry.lease();
        Topic topic = metadata.topic(lease.topic());
        MessageDraft record = lease.draft(entry.untilMillis(), entry.counts()).link(RecordLink.REPLACES_LEASE);
        if (topic == null) {
            long offset = lease.offset();
            deliveryWriter.add(
                    new StateChange.EndLeases(lease.key(), LeaseBlock.firstOffsetOf(offset), LeaseBlock.bitOf(offset)));
        } else if (deliveryWriter.addPending(PendingRecord.LEASES, topic, record)) {
            added.add(lease);
        } else {
            throw new IOException("a lease does not fit a log file (mappedFileSizeCommitLog)");
        }
    }
}
