package io.keelmq.store.internal.delivery;

import io.keelmq.commitlog.internal.disk.Time;
import io.keelmq.message.internal.MessageDraft;
import io.keelmq.message.internal.MessageProperties;
import io.keelmq.message.internal.Names;
import io.keelmq.message.internal.PropertyBuffer;
import io.keelmq.message.internal.PropertyName;
import io.keelmq.message.internal.RecordLink;
import io.keelmq.message.internal.RecordView;
import io.keelmq.store.internal.metadata.MetadataStore;
import io.keelmq.store.internal.pending.PendingIndex;
import io.keelmq.store.internal.state.PendingRecord;
import io.keelmq.store.internal.state.StateChange;
import io.keelmq.store.internal.state.TagsCode;
import io.keelmq.store.internal.state.Topic;
import java.io.IOException;
import java.util.List;

/**
 * Stores each pending message again in the form in which RocketMQ delivers it. The new record settles the old one, so after a
 * crash each message is pending in exactly one form; KeelMQ's next start takes RocketMQ's form over again. Only on a store
 * whose timer does not run.
 */
public final class HandBack {
    private static final int RECORDS_PER_STEP = 4096;
    private static final int DELAY_LEVELS = 18;

    /** How many messages of each kind RocketMQ will find. */
    public record Counts(long delayed, long timers, long halfMessages, long popRetries) {}

    private interface Visitor {
        void visit(RecordView record, Topic destination) throws IOException;
    }

    private final DeliveryWriter decisions;
    private final PendingReader waiting;
    private final PendingIndex tickets;
    private final PendingImporter adoption;
    private final TransactionManager transactions;
    private final LeaseManager leases;
    private final RetryTopicMover transfers;
    private final RetryCopier copies;
    private final MetadataStore metadata;
    private final Time time;
    private final MessageDraft message = new MessageDraft();
    private long delayed;
    private long timers;
    private long halfMessages;
    private long popRetries;

    HandBack(
            DeliveryWriter decisions,
            PendingReader waiting,
            PendingIndex tickets,
            PendingImporter adoption,
            TransactionManager transactions,
            LeaseManager leases,
            RetryTopicMover transfers,
            RetryCopier copies,
            MetadataStore metadata,
            Time time) {
        this.decisions = decisions;
        this.waiting = waiting;
        this.tickets = tickets;
        this.adoption = adoption;
        this.transactions = transactions;
        this.leases = leases;
        this.transfers = transfers;
        this.copies = copies;
        this.metadata = metadata;
        this.time = time;
    }

    /** What RocketMQ would lose or misdeliver, each with the way out. */
    public List<String> obstacles() throws IOException {
        adoption.finish();
        HandBackObstacles obstacles = new HandBackObstacles(metadata, time.epochMillis());
        forEachPending(
                PendingRecord.TRANSACTIONS,
                (half, destination) ->
                        obstacles.checkHalf(half, transactions.addChecksTo(message, half) == PendingRecord.NEVER));
        forEachPending(PendingRecord.LEASES, (record, destination) -> obstacles.checkLease(Lease.of(record)));
        forEachPending(
                PendingRecord.TIMERS,
                (timer, destination) ->
                        Names.parsePopRetryTopic(destination.name()).ifPresent(obstacles::checkPopRetries));
        popRetryTopicsWithUnread().forEach(obstacles::checkPopRetries);
        return obstacles.all();
    }

    /** Only if there are no {@link #obstacles}. */
    public Counts run() throws IOException {
        adoption.finish();
        forEachPending(PendingRecord.LEASES, (record, destination) -> requireFits(leases.runOut(record), record));
        for (Names.PopRetryName name : popRetryTopicsWithUnread()) {
            String topic = Names.popRetryTopic(name.group(), name.topic());
            while (transfers.hasUnread(name.group(), topic)) {
                decisions.runLocked(() -> {
                    transfers.toTimers(name.group(), name.topic());
                    return true;
                });
            }
        }
        forEachPending(PendingRecord.TIMERS, this::convertTimer);
        forEachPending(PendingRecord.TRANSACTIONS, (half, destination) -> convertHalf(half));
        return new Counts(delayed, timers, halfMessages, popRetries);
    }

    private List<Names.PopRetryName> popRetryTopicsWithUnread() {
        return metadata.topics().stream()
                .flatMap(topic -> Names.parsePopRetryTopic(topic.name())
                        .filter(name -> transfers.hasUnread(name.group(), topic.name()))
                        .stream())
                .toList();
    }

    private void forEachPending(int kind, Visitor visitor) throws IOException {
        for (long next = PendingRecord.id(kind, 0); next != RecordLink.NO_PENDING_ID; ) {
            long from = next;
            next = decisions.runLocked(() -> visitSome(from, visitor));
        }
    }

    /** Returns the ticket to go on with. */
    private long visitSome(long from, Visitor visitor) throws IOException {
        long ticket = tickets.nextOpen(from);
        for (int count = 0;
                ticket != RecordLink.NO_PENDING_ID && count < RECORDS_PER_STEP && !decisions.isLarge();
                count++) {
            RecordView record = waiting.read(ticket);
            Topic destination = record == null ? null : waiting.destinationOf(record);
            if (record != null && destination != null) {
                visitor.visit(record, destination);
            } else {
                decisions.add(new StateChange.Settle(ticket));
            }
            ticket = tickets.nextOpen(ticket + 1);
        }
        var unused = decisions.write();
        return ticket;
    }

    private void convertTimer(RecordView timer, Topic destination) throws IOException {
        PropertyBuffer properties = message.copyFrom(timer).properties();
        PendingRecord.clearPending(message);
        properties.put(MessageProperties.REAL_QUEUE, PendingReader.queueIdIn(destination, timer));
        Names.PopRetryName retry = Names.parsePopRetryTopic(destination.name()).orElse(null);
        long level = properties.number(PropertyName.DELAY.text(), 0);
        if (retry != null) {
            properties
                    .remove(MessageProperties.REAL_TOPIC)
                    .remove(MessageProperties.REAL_QUEUE)
                    .put(MessageProperties.ORIGIN_GROUP, retry.group());
            store(copies.retryTopic(retry.group(), Names.legacyPopRetryTopic(retry.group(), retry.topic())), 0, timer);
            popRetries++;
        } else if (level > 0) { // RocketMQ 4.9 delivers these too
            PendingRecord.clearPendingExceptDueTime(message, PendingRecord.dueOf(timer));
            store(copies.groupTopic(TagsCode.DELAY_TOPIC, DELAY_LEVELS), Math.toIntExact(level - 1), timer);
            delayed++;
        } else {
            // RocketMQ fires a second's timers when that second has ended, and never visits one that is a week old.
            long second = (Math.max(PendingRecord.dueOf(timer), time.epochMillis()) - 1)
                    / RocketMqPendingScanner.ROUNDING_MILLIS;
            properties.put(MessageProperties.TIMER_OUT, second * RocketMqPendingScanner.ROUNDING_MILLIS);
            store(copies.groupTopic(RocketMqPendingScanner.TIMERS, 1), 0, timer);
            timers++;
        }
    }

    private void convertHalf(RecordView half) throws IOException {
        PendingRecord.clearPending(message.copyFrom(half));
        message.properties().remove(MessageProperties.TRANSACTION_CHECKS).remove(RocketMqPendingScanner.FIRST_HALF);
        store(copies.groupTopic(RocketMqPendingScanner.HALVES, 1), 0, half);
        halfMessages++;
    }

    private void store(Topic topic, int queueId, RecordView replaced) throws IOException {
        requireFits(
                decisions.add(topic, queueId, message.link(RecordLink.settling(PendingRecord.idOf(replaced)))),
                replaced);
    }

    private static void requireFits(boolean fits, RecordView record) throws IOException {
        if (!fits) {
            throw new IOException(
                    "the pending message at position " + record.position() + " is too large to be stored again");
        }
    }
}
