package io.keelmq.store.internal.delivery;

import io.keelmq.message.internal.MessageDraft;
import io.keelmq.message.internal.RecordLink;
import io.keelmq.message.internal.RecordView;
import io.keelmq.store.internal.pending.PendingIndex;
import io.keelmq.store.internal.state.PendingRecord;
import io.keelmq.store.internal.state.StateChange;
import io.keelmq.store.internal.state.Topic;
import java.io.IOException;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Copies pending records from CommitLog files that are about to expire to the head of the log, so that retention does
 * not delete them. Runs on the housekeeping thread.
 */
public final class PendingRelocator {
    private static final Logger LOG = LoggerFactory.getLogger(PendingRelocator.class);

    private final DeliveryWriter deliveryWriter;
    private final PendingReader pendingReader;
    private final PendingIndex pendingIndex;
    private final LeaseManager leases;
    private final LeaseExporter exporter;
    private final TransactionManager transactions;
    private final BooleanSupplier mayExpire;
    private final int fileBytes;
    private final MessageDraft message = new MessageDraft();
    private long movedBytes;

    /** {@code mayExpire} is false while the log holds pending messages of RocketMQ that are not imported yet. */
    public PendingRelocator(
            DeliveryWriter deliveryWriter,
            PendingReader pendingReader,
            PendingIndex pendingIndex,
            LeaseManager leases,
            LeaseExporter exporter,
            TransactionManager transactions,
            BooleanSupplier mayExpire,
            int fileBytes) {
        this.deliveryWriter = deliveryWriter;
        this.pendingReader = pendingReader;
        this.pendingIndex = pendingIndex;
        this.leases = leases;
        this.exporter = exporter;
        this.transactions = transactions;
        this.mayExpire = mayExpire;
        this.fileBytes = fileBytes;
    }

    /**
     * Copies the pending records out of files, oldest first and up to about one file's worth. Returns the position up
     * to which files may expire.
     */
    public long moveOutOf(long from, long to) throws IOException {
        if (!mayExpire.getAsBoolean()) {
            return from;
        }
        movedBytes = 0;
        long end = from - from % fileBytes;
        while (end < to && movedBytes < fileBytes / 2) {
            end += fileBytes;
            move(PendingRecord.TIMERS, end);
            move(PendingRecord.TRANSACTIONS, end);
        }
        leases.expectExpiryBelow(end);
        movedBytes += exporter.exportBefore(end);
        move(PendingRecord.LEASES, end);
        return end;
    }

    /** The size of the copies that the last {@link #moveOutOf} wrote. */
    public long movedBytes() {
        return movedBytes;
    }

    private void move(int kind, long end) throws IOException {
        for (long next = PendingRecord.id(kind, 0); next != RecordLink.NO_PENDING_ID; ) {
            long from = next;
            next = deliveryWriter.runLocked(() -> moveSome(from, end));
        }
    }

    /** Returns the pending id to continue with. */
    private long moveSome(long from, long end) throws IOException {
        boolean any = false;
        long pendingId = pendingIndex.nextOpen(from);
        for (int count = 0;
                pendingId != RecordLink.NO_PENDING_ID && count < 4096 && !deliveryWriter.isLarge();
                count++) {
            RecordView record = pendingReader.read(pendingId);
            Topic destination = record == null ? null : pendingReader.destinationOf(record);
            if (record != null && record.position() >= end && record.queueId() != PendingRecord.LEASES) {
                pendingId = RecordLink.NO_PENDING_ID;
                break;
            }
            if (record == null || destination == null) {
                deliveryWriter.add(new StateChange.Settle(pendingId));
            } else {
                any |= moveIfNeeded(record, destination, end);
            }
            pendingId = pendingIndex.nextOpen(pendingId + 1);
        }
        var unused = any ? deliveryWriter.writeAndFlush() : deliveryWriter.write();
        return pendingId;
    }

    /**
     * Copies a record if its file expires. A newer lease of an expiring message is also copied, and embeds the message.
     */
    private boolean moveIfNeeded(RecordView record, Topic destination, long end) throws IOException {
        RecordView leased = record.queueId() == PendingRecord.LEASES && record.bodyBytes() == 0
                ? pendingReader.readLeasedMessage(record)
                : null;
        boolean embeds = leased != null && leased.position() < end;
        if (record.position() >= end && !embeds) {
            return false;
        }
        message.copyFrom(record);
        long dueMillis = record.queueId() == PendingRecord.TRANSACTIONS
                ? transactions.addChecksTo(message, record)
                : PendingRecord.dueOf(record);
        PendingRecord.supersede(message, record, dueMillis);
        if (leased != null && embeds) {
            message.body(leased.copy());
            movedBytes += leased.size();
        }
        movedBytes += record.size();
        if (!deliveryWriter.addPending(record.queueId(), destination, message)) {
            LOG.error(
                    "The pending message at position {} is too large to be copied, and is dropped", record.position());
            deliveryWriter.add(new StateChange.Settle(PendingRecord.idOf(record)));
        }
        return true;
    }
}
