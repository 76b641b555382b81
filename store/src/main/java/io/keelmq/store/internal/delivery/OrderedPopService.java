package io.keelmq.store.internal.delivery;

import io.keelmq.message.internal.RecordView;
import io.keelmq.store.internal.metadata.StateWriter;
import io.keelmq.store.internal.read.BlockingExecutor;
import io.keelmq.store.internal.read.DeadLetterReason;
import io.keelmq.store.internal.read.ReadFilter;
import io.keelmq.store.internal.state.BrokerState;
import io.keelmq.store.internal.state.Lease;
import io.keelmq.store.internal.state.OffsetKey;
import io.keelmq.store.internal.state.OrderedLease;
import io.keelmq.store.internal.state.StateChange;
import io.keelmq.store.internal.state.Topic;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Serves ordered POP, in which a queue delivers nothing more while any of its messages is unacknowledged. There is one
 * lease per consumer group and queue, kept in the broker state, so it needs no timer. A pop takes the delivery lock
 * only to write, and the callers of the other methods hold it.
 */
public record OrderedPopService(
        DeliveryWriter deliveryWriter,
        PopReader reader,
        BrokerState state,
        LeaseManager leases,
        DeadLetterWriter deadLetters,
        StateWriter writer) {

    void take(PopOperation pop, OffsetKey key, boolean retry, ReadFilter selector) throws IOException {
        // An acknowledgement changes the lease and then the offset, and the pop must not look between the two.
        OrderedLease lease = deliveryWriter
                .runLocked(() -> Optional.ofNullable(leaseOf(key)))
                .orElse(null);
        long from = reader.offsetOf(key);
        if (lease == null) {
            if (pop.isFull() || from == reader.end(key)) {
                pop.addRemaining(reader.end(key) - from);
            } else {
                takeNew(pop, key, retry, selector, from);
            }
            return;
        }
        boolean repeated = !lease.attemptId().isEmpty() && lease.attemptId().equals(pop.query.attemptId());
        long freeAt = lease.held().stream()
                .mapToLong(OrderedLease.Held::untilMillis)
                .max()
                .orElse(0);
        if (!repeated && freeAt > pop.nowMillis) {
            pop.blockedUntil(freeAt);
        } else if (pop.isFull()) {
            pop.addRemaining(lease.held().size());
        } else {
            takeAgain(pop, key, retry, lease, repeated);
        }
    }

    private @Nullable OrderedLease leaseOf(OffsetKey key) throws IOException {
        OrderedLease lease = state.delivery().orderedLease(key);
        return lease != null && lease.firstOffset() == reader.offsetOf(key) ? lease : null;
    }

    private void takeNew(PopOperation pop, OffsetKey key, boolean retry, ReadFilter selector, long from)
            throws IOException {
        PopReader.Found found = reader.read(pop, key, from, pop.messagesLeft(), selector);
        List<OrderedLease.Held> held = found.records().stream()
                .map(record -> new OrderedLease.Held(record.queueOffset(), pop.untilMillis(), 0))
                .toList();
        OrderedLease next = new OrderedLease(pop.nowMillis, pop.query.attemptId(), found.next(), held);
        if (found.next() != from
                && !pop.writeIf(
                        deliveryWriter,
                        () -> leaseOf(key) == null && reader.offsetOf(key) == from,
                        () -> put(key, next))) {
            return;
        }
        pop.add(
                retry,
                key.queueId(),
                found.records().stream()
                        .map(record -> new PopResult.Message(record, 0))
                        .toList());
        pop.addRemaining(held.isEmpty() ? reader.end(key) - found.next() : 0);
    }

    private void takeAgain(PopOperation pop, OffsetKey key, boolean retry, OrderedLease lease, boolean repeated)
            throws IOException {
        List<OrderedLease.Held> held = new ArrayList<>();
        List<PopResult.Message> messages = new ArrayList<>();
        // Only the first message can have blocked the others, so their counts restart when it is dead-lettered.
        boolean givesUp = !repeated && lease.held().get(0).redeliveries() >= leases.maxRetriesOf(key.group());
        BlockingExecutor.Call<Boolean> isUnchanged = () -> lease.equals(leaseOf(key));
        boolean stopped = false;
        for (OrderedLease.Held one : lease.held()) {
            RecordView record =
                    stopped || messages.size() == pop.messagesLeft() ? null : readAgain(pop, key, one.offset());
            stopped |= messages.size() == pop.messagesLeft() || (record != null && pop.isForAnotherMember(record));
            if (stopped && one.offset() == lease.firstOffset()) {
                pop.leaveToOtherMembers(0);
                return;
            }
            if (stopped) {
                held.add(new OrderedLease.Held(one.offset(), 0, givesUp ? 0 : one.redeliveries()));
                continue;
            }
            if (record != null && givesUp && one.offset() == lease.firstOffset()) {
                if (!pop.writeIf(deliveryWriter, isUnchanged, () -> deadLetter(key.group(), record))) {
                    return;
                }
                writer.flushAndDispatch(); // a power loss must not lose the dead letter and keep the new offset
            } else if (record != null) {
                int redeliveries = givesUp ? 0 : one.redeliveries() + (repeated ? 0 : 1);
                held.add(new OrderedLease.Held(one.offset(), pop.untilMillis(), redeliveries));
                messages.add(new PopResult.Message(record, redeliveries));
            }
        }
        OrderedLease next = new OrderedLease(pop.nowMillis, pop.query.attemptId(), lease.next(), held);
        if (pop.writeIf(deliveryWriter, isUnchanged, () -> put(key, next))) {
            pop.add(retry, key.queueId(), messages);
            pop.addRemaining(held.isEmpty() ? reader.end(key) - lease.next() : 0);
        }
    }

    private CompletableFuture<Void> deadLetter(String group, RecordView record) throws IOException {
        deadLetters.addOnce(group, record, DeadLetterReason.RETRIES_EXHAUSTED);
        return deliveryWriter.write().durable();
    }

    /** Returns the message, or null if it has expired or is damaged. */
    private @Nullable RecordView readAgain(PopOperation pop, OffsetKey key, long offset) throws IOException {
        ReadFilter onlyThis = new ReadFilter(null, record -> record.queueOffset() == offset, null);
        return reader.read(pop, key, offset, 1, onlyThis).records().stream()
                .findAny()
                .orElse(null);
    }

    /** Ignores an acknowledgement from an earlier pop, because another consumer has the message now. */
    CompletableFuture<Void> acknowledge(List<Lease> acknowledged) throws IOException {
        CompletableFuture<Void> durable = DeliveryWriter.done();
        for (Lease one : acknowledged) {
            OffsetKey key = new OffsetKey(one.group(), one.topic(), one.queueId());
            OrderedLease lease = leaseOf(key);
            if (lease != null && lease.popTimeMillis() == one.popTimeMillis()) {
                durable = CompletableFuture.allOf(
                        durable,
                        put(
                                key,
                                lease.with(lease.held().stream()
                                        .filter(held -> held.offset() != one.offset())
                                        .toList())));
            }
        }
        return durable;
    }

    /** Extends one message's invisible time. The result is whether the message was still leased. */
    CompletableFuture<Boolean> extend(Lease one, long untilMillis) throws IOException {
        OffsetKey key = new OffsetKey(one.group(), one.topic(), one.queueId());
        OrderedLease lease = leaseOf(key);
        if (lease == null
                || lease.popTimeMillis() != one.popTimeMillis()
                || lease.held().stream().noneMatch(held -> held.offset() == one.offset())) {
            return CompletableFuture.completedFuture(false);
        }
        List<OrderedLease.Held> changed = lease.held().stream()
                .map(held -> held.offset() == one.offset()
                        ? new OrderedLease.Held(held.offset(), untilMillis, held.redeliveries())
                        : held)
                .toList();
        return put(key, lease.with(changed)).thenApply(done -> true);
    }

    private CompletableFuture<Void> put(OffsetKey key, OrderedLease lease) throws IOException {
        Topic topic = state.topic(key.topic());
        if (topic != null) {
            deliveryWriter.add(topic, new StateChange.PutOrderedLease(key, lease));
            deliveryWriter.add(topic, new StateChange.AdvanceOffset(key, reader.offsetOf(key), lease.firstOffset()));
        }
        return deliveryWriter.write().durable();
    }
}
