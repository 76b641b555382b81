package io.keelmq.store.internal.delivery;

import io.keelmq.message.internal.Names;
import io.keelmq.message.internal.RecordLink;
import io.keelmq.message.internal.RecordView;
import io.keelmq.store.internal.pending.PendingIndex;
import io.keelmq.store.internal.read.MessageLookup;
import io.keelmq.store.internal.state.PendingRecord;
import io.keelmq.store.internal.state.StateChange;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Lists pending records and cancels timers, for operators. */
public record PendingAdmin(
        DeliveryWriter deliveryWriter, PendingReader pendingReader, PendingIndex pendingIndex, MessageLookup lookups) {
    /** Bounds how long one page holds its thread. */
    private static final int MAX_EXAMINED = 2048;

    /** {@code next} is the offset to continue with, or -1 at the end. */
    public record Page<T>(List<T> items, long next) {}

    /** Lists records in the order of storing, without the delivery lock. {@code mapper} returns null for a record to leave out. */
    <T> Page<T> list(int kind, long fromOffset, int max, Function<RecordView, @Nullable T> mapper) throws IOException {
        deliveryWriter.catchUp();
        List<T> items = new ArrayList<>();
        long pendingId = pendingIndex.nextOpen(PendingRecord.id(kind, PendingRecord.offsetOf(fromOffset)));
        try (PendingReader reader = pendingReader.duplicate()) {
            for (int i = 0; pendingId != RecordLink.NO_PENDING_ID && items.size() < max && i < MAX_EXAMINED; i++) {
                RecordView record = reader.read(pendingId);
                T item = record == null || reader.destinationOf(record) == null ? null : mapper.apply(record);
                if (item != null) {
                    items.add(item);
                }
                pendingId = pendingIndex.nextOpen(pendingId + 1);
            }
        }
        return new Page<>(items, pendingId == RecordLink.NO_PENDING_ID ? -1 : PendingRecord.offsetOf(pendingId));
    }

    /** The result is how many timers had this message id. The caller holds the delivery lock. */
    CompletableFuture<Integer> cancelTimers(String id) throws IOException {
        Set<Long> open = new HashSet<>();
        var unused = lookups.anyWithId(Names.PENDING_TOPIC, id, 0, record -> {
            long pendingId = PendingRecord.idOf(record);
            if (record.queueId() == PendingRecord.TIMERS && pendingReader.isOpen(pendingId) && open.add(pendingId)) {
                deliveryWriter.add(new StateChange.Settle(pendingId));
                deliveryWriter.matchDurabilityOf(pendingReader.destinationOf(record));
            }
            return false;
        });
        return deliveryWriter.write().durable().thenApply(done -> open.size());
    }
}
