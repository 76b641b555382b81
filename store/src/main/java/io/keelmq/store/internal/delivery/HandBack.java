package io.keelmq.store.internal.delivery;

import io.keelmq.commitlog.internal.disk.Time;
import io.keelmq.message.internal.Link;
import io.keelmq.message.internal.MessageDraft;
import io.keelmq.message.internal.Names;
import io.keelmq.message.internal.Properties;
import io.keelmq.message.internal.PropertyBuffer;
import io.keelmq.message.internal.PropertyName;
import io.keelmq.message.internal.RecordView;
import io.keelmq.store.internal.metadata.Metadata;
import io.keelmq.store.internal.rocketmq.QueueTag;
import io.keelmq.store.internal.state.Change;
import io.keelmq.store.internal.state.Topic;
import io.keelmq.store.internal.state.Waiting;
import io.keelmq.store.internal.tickets.Tickets;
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

    private final Decisions decisions;
    private final WaitingRecords waiting;
    private final Tickets tickets;
    private final Adoption adoption;
    private final Transactions transactions;
    private final Leases leases;
    private final RetryTransfers transfers;
    private final Copies copies;
    private final Metadata metadata;
    private final Time time;
    private final MessageDraft message = new MessageDraft();
    private long delayed;
    private long timers;
    private long halfMessages;
    private long popRetries;

    HandBack(
            Decisions decisions,
            WaitingRecords waiting,
            Tickets tickets,
            Adoption adoption,
            Transactions transactions,
            Leases leases,
            RetryTransfers transfers,
            Copies copies,
            Metadata metadata,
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
                Waiting.TRANSACTIONS,
                (half, destination) ->
                        obstacles.checkHalf(half, transactions.addChecksTo(message, half) == Waiting.NEVER));
        forEachPending(Waiting.LEASES, (record, destination) -> obstacles.checkLease(Lease.of(record)));
        forEachPending(
                Waiting.TIMERS,
                (timer, destination) ->
                        Names.parsePopRetryTopic(destination.name()).ifPresent(obstacles::checkPopRetries));
        popRetryTopicsWithUnread().forEach(obstacles::checkPopRetries);
        return obstacles.all();
    }

    /** Only if there are no {@link #obstacles}. */
    public Counts run() throws IOException {
        adoption.finish();
        forEachPending(Waiting.LEASES, (record, destination) -> requireFits(leases.runOut(record), record));
        for (Names.PopRetryName name : popRetryTopicsWithUnread()) {
            String topic = Names.popRetryTopic(name.group(), name.topic());
            while (transfers.hasUnread(name.group(), topic)) {
                decisions.take(() -> {
                    transfers.toTimers(name.group(), name.topic());
                    return true;
                });
            }
        }
        forEachPending(Waiting.TIMERS, this::convertTimer);
        forEachPending(Waiting.TRANSACTIONS, (half, destination) -> convertHalf(half));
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
        for (long next = Waiting.ticket(kind, 0); next != Link.NO_TICKET; ) {
            long from = next;
            next = decisions.take(() -> visitSome(from, visitor));
        }
    }

    /** Returns the ticket to go on with. */
    private long visitSome(long from, Visitor visitor) throws IOException {
        long ticket = tickets.nextOpen(from);
        for (int count = 0; ticket != Link.NO_TICKET && count < RECORDS_PER_STEP && !decisions.isLarge(); count++) {
            RecordView record = waiting.read(ticket);
            Topic destination = record == null ? null : waiting.destinationOf(record);
            if (record != null && destination != null) {
                visitor.visit(record, destination);
            } else {
                decisions.add(new Change.Settle(ticket));
            }
            ticket = tickets.nextOpen(ticket + 1);
        }
        var unused = decisions.write();
        return ticket;
    }

    private void convertTimer(RecordView timer, Topic destination) throws IOException {
        PropertyBuffer properties = message.copy(timer).properties();
        Waiting.release(message);
        properties.put(Properties.REAL_QUEUE, WaitingRecords.queueIdIn(destination, timer));
        Names.PopRetryName retry = Names.parsePopRetryTopic(destination.name()).orElse(null);
        long level = properties.number(PropertyName.DELAY.text(), 0);
        if (retry != null) {
            properties
                    .remove(Properties.REAL_TOPIC)
                    .remove(Properties.REAL_QUEUE)
                    .put(Properties.ORIGIN_GROUP, retry.group());
            store(copies.retryTopic(retry.group(), Names.legacyPopRetryTopic(retry.group(), retry.topic())), 0, timer);
            popRetries++;
        } else if (level > 0) { // RocketMQ 4.9 delivers these too
            Waiting.releaseWithDueTime(message, Waiting.dueOf(timer));
            store(copies.groupTopic(QueueTag.DELAY_TOPIC, DELAY_LEVELS), Math.toIntExact(level - 1), timer);
            delayed++;
        } else {
            // RocketMQ fires a second's timers when that second has ended, and never visits one that is a week old.
            long second = (Math.max(Waiting.dueOf(timer), time.epochMillis()) - 1) / PendingMessages.ROUNDING_MILLIS;
            properties.put(Properties.TIMER_OUT, second * PendingMessages.ROUNDING_MILLIS);
            store(copies.groupTopic(PendingMessages.TIMERS, 1), 0, timer);
            timers++;
        }
    }

    private void convertHalf(RecordView half) throws IOException {
        Waiting.release(message.copy(half));
        message.properties().remove(Properties.TRANSACTION_CHECKS).remove(PendingMessages.FIRST_HALF);
        store(copies.groupTopic(PendingMessages.HALVES, 1), 0, half);
        halfMessages++;
    }

    private void store(Topic topic, int queueId, RecordView replaced) throws IOException {
        requireFits(decisions.add(topic, queueId, message.link(Link.settling(Waiting.ticketOf(replaced)))), replaced);
    }

    private static void requireFits(boolean fits, RecordView record) throws IOException {
        if (!fits) {
            throw new IOException(
                    "the pending message at position " + record.position() + " is too large to be stored again");
        }
    }
}
