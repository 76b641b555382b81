package io.keelmq.store.internal.delivery;

import io.keelmq.message.internal.Link;
import io.keelmq.message.internal.Names;
import io.keelmq.message.internal.RecordView;
import io.keelmq.store.internal.read.Lookups;
import io.keelmq.store.internal.state.Change;
import io.keelmq.store.internal.state.Waiting;
import io.keelmq.store.internal.tickets.Tickets;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Shows operators what waits, and cancels timers. Only within a decision. */
public record WaitingList(Decisions decisions, WaitingRecords waiting, Tickets tickets, Lookups lookups) {
    /** Other decisions wait meanwhile. */
    private static final int MAX_EXAMINED = 2048;

    /** {@code next} is where to go on, or -1 at the end. */
    public record Page<T>(List<T> items, long next) {}

    /** In the order of storing. {@code view} returns null for a record that is not wanted. */
    <T> Page<T> list(int kind, long fromOffset, int max, Function<RecordView, @Nullable T> view) throws IOException {
        List<T> items = new ArrayList<>();
        long ticket = tickets.nextOpen(Waiting.ticket(kind, Waiting.offsetOf(fromOffset)));
        for (int i = 0; ticket != Link.NO_TICKET && items.size() < max && i < MAX_EXAMINED; i++) {
            RecordView record = waiting.read(ticket);
            T item = record == null || waiting.destinationOf(record) == null ? null : view.apply(record);
            if (item != null) {
                items.add(item);
            }
            ticket = tickets.nextOpen(ticket + 1);
        }
        return new Page<>(items, ticket == Link.NO_TICKET ? -1 : Waiting.offsetOf(ticket));
    }

    /** The future tells how many timers had this id. */
    CompletableFuture<Integer> cancelTimers(String id) throws IOException {
        Set<Long> open = new HashSet<>();
        var unused = lookups.anyWithId(Names.WAITING_TOPIC, id, 0, record -> {
            long ticket = Waiting.ticketOf(record);
            if (record.queueId() == Waiting.TIMERS && waiting.isOpen(ticket) && open.add(ticket)) {
                decisions.add(new Change.Settle(ticket));
                decisions.asDurableAs(waiting.destinationOf(record));
            }
            return false;
        });
        return decisions.write().durable().thenApply(done -> open.size());
    }
}
