package io.keelmq.store.internal.delivery;

import io.keelmq.commitlog.internal.disk.Time;
import io.keelmq.message.internal.MessageProperties;
import io.keelmq.message.internal.Names;
import io.keelmq.store.internal.read.MessageLookup;
import io.keelmq.store.internal.state.PendingRecord;
import io.keelmq.store.internal.state.StateChange;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;

/** Withdraws timer messages. Only within a decision. */
public record TimerRecaller(
        DeliveryWriter deliveryWriter, PendingReader pendingReader, MessageLookup lookups, Time time) {
    /** The future tells whether the message will not be delivered; so it is true for a repeated recall too. */
    CompletableFuture<Boolean> recall(String topic, String id, long timerOutMillis) throws IOException {
        long nowMillis = time.epochMillis();
        boolean[] withdrawn = {false};
        // All are looked at: a producer that lost its answer has stored the message twice.
        var unused = lookups.anyWithId(Names.PENDING_TOPIC, id, 0, record -> {
            if (record.queueId() == PendingRecord.TIMERS
                    && PendingRecord.topicOf(record).equals(topic)
                    && record.properties().number(MessageProperties.TIMER_OUT, -1) == timerOutMillis) {
                boolean open = pendingReader.isOpen(PendingRecord.idOf(record));
                if (open) {
                    deliveryWriter.add(new StateChange.Settle(PendingRecord.idOf(record)));
                }
                deliveryWriter.matchDurabilityOf(pendingReader.destinationOf(record));
                withdrawn[0] |= open || PendingRecord.dueOf(record) > nowMillis;
            }
            return false;
        });
        return deliveryWriter.write().durable().thenApply(done -> withdrawn[0]);
    }
}
