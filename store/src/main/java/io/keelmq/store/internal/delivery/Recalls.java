package io.keelmq.store.internal.delivery;

import io.keelmq.commitlog.internal.disk.Time;
import io.keelmq.message.internal.Names;
import io.keelmq.message.internal.Properties;
import io.keelmq.store.internal.read.Lookups;
import io.keelmq.store.internal.state.Change;
import io.keelmq.store.internal.state.Waiting;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;

/** Withdraws timer messages. Only within a decision. */
public record Recalls(Decisions decisions, WaitingRecords waiting, Lookups lookups, Time time) {
    /** The future tells whether the message will not be delivered; so it is true for a repeated recall too. */
    CompletableFuture<Boolean> recall(String topic, String id, long timerOutMillis) throws IOException {
        long nowMillis = time.epochMillis();
        boolean[] withdrawn = {false};
        // All are looked at: a producer that lost its answer has stored the message twice.
        var unused = lookups.anyWithId(Names.WAITING_TOPIC, id, 0, record -> {
            if (record.queueId() == Waiting.TIMERS
                    && Waiting.topicOf(record).equals(topic)
                    && record.properties().number(Properties.TIMER_OUT, -1) == timerOutMillis) {
                boolean open = waiting.isOpen(Waiting.ticketOf(record));
                if (open) {
                    decisions.add(new Change.Settle(Waiting.ticketOf(record)));
                }
                decisions.asDurableAs(waiting.destinationOf(record));
                withdrawn[0] |= open || Waiting.dueOf(record) > nowMillis;
            }
            return false;
        });
        return decisions.write().durable().thenApply(done -> withdrawn[0]);
    }
}
