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
        DeliveryWriter decisions, PendingReader waiting, PendingIndex tickets, MessageLookup lookups) {
    /** Other decisions wait meanwhile. */
    private static final int MAX_EXAMINED = 2048;

    /** {@code next} is where to go on, or -1 at the end. */
    public record Page<T>(List<T> items, long next) {}

    /** In the order of storing. {@code view} returns null for a record that is not wanted. */
    <T> Page<T> list(int kind, long fromOffset, int max, Function<RecordView, @Nullable T> view) throws IOException {
        List<T> items = new ArrayList<>();
        long ticket = tickets.nextOpen(PendingRecord.id(kind, PendingRecord.offsetOf(fromOffset)));
        for (int i = 0; ticket != RecordLink.NO_PENDING_ID && items.size() < max && i < MAX_EXAMINED; i++) {
            RecordView record = waiting.read(ticket);
            T item = record == null || waiting.destinationOf(record) == null ? null : view.apply(record);
            if (item != null) {
                items.add(item);
            }
            ticket = tickets.nextOpen(ticket + 1);
        }
        return new Page<>(items, ticket == RecordLink.NO_PENDING_ID ? -1 : PendingRecord.offsetOf(ticket));
    }

    /** The future tells how many timers had this id. */
    CompletableFuture<Integer> cancelTimers(String id) throws IOException {
        Set<Long> open = new HashSet<>();
        var unused = lookups.anyWithId(Names.PENDING_TOPIC, id, 0, record -> {
            long ticket = PendingRecord.idOf(record);
            if (record.queueId() == PendingRecord.TIMERS && waiting.isOpen(ticket) && open.add(ticket)) {
                decisions.add(new StateChange.Settle(ticket));
                decisions.asDurableAs(waiting.destinationOf(record));
            }
            return false;
        });
        return decisions.write().durable().thenApply(done -> open.size());
    }
}
