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

/** Shows operators what waits, and cancels timers. Only within a decision. */
public record PendingAdmin(
        DeliveryWriter deliveryWriter, PendingReader pendingReader, PendingIndex pendingIndex, MessageLookup lookups) {
    /** Other decisions wait meanwhile. */
    private static final int MAX_EXAMINED = 2048;

    /** {@code next} is where to go on, or -1 at the end. */
    public record Page<T>(List<T> items, long next) {}

    /** In the order of storing. {@code mapper} returns null for a record that is not wanted. */
    <T> Page<T> list(int kind, long fromOffset, int max, Function<RecordView, @Nullable T> mapper) throws IOException {
        List<T> items = new ArrayList<>();
        long pendingId = pendingIndex.nextOpen(PendingRecord.id(kind, PendingRecord.offsetOf(fromOffset)));
        for (int i = 0; pendingId != RecordLink.NO_PENDING_ID && items.size() < max && i < MAX_EXAMINED; i++) {
            RecordView record = pendingReader.read(pendingId);
            T item = record == null || pendingReader.destinationOf(record) == null ? null : mapper.apply(record);
            if (item != null) {
                items.add(item);
            }
            pendingId = pendingIndex.nextOpen(pendingId + 1);
        }
        return new Page<>(items, pendingId == RecordLink.NO_PENDING_ID ? -1 : PendingRecord.offsetOf(pendingId));
    }

    /** The future tells how many timers had this id. */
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
