package io.keelmq.store.internal.delivery;

import io.keelmq.commitlog.internal.disk.Time;
import io.keelmq.message.internal.MessageProperties;
import io.keelmq.message.internal.Names;
import io.keelmq.store.internal.read.MessageLookup;
import io.keelmq.store.internal.state.PendingRecord;
import io.keelmq.store.internal.state.StateChange;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;

/** Cancels a timer message that its producer recalls before delivery. Callers hold the delivery lock. */
public record TimerRecaller(
        DeliveryWriter deliveryWriter, PendingReader pendingReader, MessageLookup lookups, Time time) {
    /** The result is whether the message will not be delivered, so it is also true for a repeated recall. */
    CompletableFuture<Boolean> recall(String topic, String id, long timerOutMillis) throws IOException {
        long nowMillis = time.epochMillis();
        boolean[] withdrawn = {false};
        // Check every match: a producer that lost the response may have stored the message twice.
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
