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
import io.keelmq.store.internal.state.Lease;
import io.keelmq.store.internal.state.PendingRecord;
import io.keelmq.store.internal.state.TagsCode;
import io.keelmq.store.internal.state.Topic;
import java.io.IOException;
import java.util.List;

/**
 * Rewrites KeelMQ's pending records into RocketMQ's system topics, so that RocketMQ delivers them after it takes over
 * the store. Each new record settles the old one, so after a crash a message is pending in exactly one form. The
 * store's timer must not be running.
 */
public final class HandBack {

    private static final int DELAY_LEVELS = 18;

    /** The number of messages of each kind that RocketMQ will find. */
    public record Counts(long delayed, long timers, long halfMessages, long popRetries) {}

    private final DeliveryWriter deliveryWriter;
    private final PendingScanner pending;
    private final PendingImporter importer;
    private final TransactionManager transactions;
    private final LeaseManager leases;
    private final LeaseExporter exporter;
    private final RetryTopicMover retryMover;
    private final RetryCopier copier;
    private final MetadataStore metadata;
    private final Time time;
    private final MessageDraft message = new MessageDraft();
    private long delayed;
    private long timers;
    private long halfMessages;
    private long popRetries;

    public HandBack(
            DeliveryWriter deliveryWriter,
            PendingScanner pending,
            PendingImporter importer,
            TransactionManager transactions,
            LeaseManager leases,
            LeaseExporter exporter,
            RetryTopicMover retryMover,
            RetryCopier copier,
            MetadataStore metadata,
            Time time) {
        this.deliveryWriter = deliveryWriter;
        this.pending = pending;
        this.importer = importer;
        this.transactions = transactions;
        this.leases = leases;
        this.exporter = exporter;
        this.retryMover = retryMover;
        this.copier = copier;
        this.metadata = metadata;
        this.time = time;
    }

    /** Describes the pending messages that RocketMQ would lose or misdeliver, each with a remedy. */
    public List<String> obstacles() throws IOException {
        importer.finish();
        HandBackObstacles obstacles = new HandBackObstacles(metadata, time.epochMillis());
        pending.forEach(
                PendingRecord.TRANSACTIONS,
                (half, destination) ->
                        obstacles.checkHalf(half, transactions.addChecksTo(message, half) == PendingRecord.NEVER));
        pending.forEach(
                PendingRecord.LEASES,
                (record, destination) -> obstacles.checkLeases(Lease.of(record).key()));
        exporter.table().summaries().keySet().forEach(obstacles::checkLeases);
        pending.forEach(
                PendingRecord.TIMERS,
                (timer, destination) ->
                        Names.parsePopRetryTopic(destination.name()).ifPresent(obstacles::checkPopRetries));
        popRetryTopicsWithUnread().forEach(obstacles::checkPopRetries);
        return obstacles.all();
    }

    /** Converts all pending records. Call it only if there are no {@link #obstacles}. */
    public Counts run() throws IOException {
        importer.finish();
        exporter.exportBefore(Long.MAX_VALUE);
        pending.forEach(
                PendingRecord.LEASES,
                (record, destination) -> requireFits(leases.expire(record, pending.leasedMessageOf(record)), record));
        for (Names.PopRetryName name : popRetryTopicsWithUnread()) {
            String topic = Names.popRetryTopic(name.group(), name.topic());
            while (retryMover.hasUnread(name.group(), topic)) {
                deliveryWriter.runLocked(() -> {
                    retryMover.toTimers(name.group(), name.topic());
                    return true;
                });
            }
        }
        pending.forEach(PendingRecord.TIMERS, this::convertTimer);
        pending.forEach(PendingRecord.TRANSACTIONS, (half, destination) -> convertHalf(half));
        return new Counts(delayed, timers, halfMessages, popRetries);
    }

    private List<Names.PopRetryName> popRetryTopicsWithUnread() {
        return metadata.topics().stream()
                .flatMap(topic -> Names.parsePopRetryTopic(topic.name())
                        .filter(name -> retryMover.hasUnread(name.group(), topic.name()))
                        .stream())
                .toList();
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
                    .putName(MessageProperties.ORIGIN_GROUP, retry.group());
            store(copier.retryTopic(retry.group(), Names.legacyPopRetryTopic(retry.group(), retry.topic())), 0, timer);
            popRetries++;
        } else if (level > 0) { // RocketMQ 4.9 delivers these too
            PendingRecord.clearPendingExceptDueTime(message, PendingRecord.dueOf(timer));
            store(copier.groupTopic(TagsCode.DELAY_TOPIC, DELAY_LEVELS), Math.toIntExact(level - 1), timer);
            delayed++;
        } else {
            // RocketMQ fires the timers of a second when that second has ended, and never revisits a second that is a
            // week old.
            long second = (Math.max(PendingRecord.dueOf(timer), time.epochMillis()) - 1)
                    / RocketMqPendingScanner.ROUNDING_MILLIS;
            properties.put(MessageProperties.TIMER_OUT, second * RocketMqPendingScanner.ROUNDING_MILLIS);
            store(copier.groupTopic(RocketMqPendingScanner.TIMERS, 1), 0, timer);
            timers++;
        }
    }

    private void convertHalf(RecordView half) throws IOException {
        PendingRecord.clearPending(message.copyFrom(half));
        message.properties().remove(MessageProperties.TRANSACTION_CHECKS).remove(RocketMqPendingScanner.FIRST_HALF);
        store(copier.groupTopic(RocketMqPendingScanner.HALVES, 1), 0, half);
        halfMessages++;
    }

    private void store(Topic topic, int queueId, RecordView replaced) throws IOException {
        requireFits(
                deliveryWriter.add(topic, queueId, message.link(RecordLink.settling(PendingRecord.idOf(replaced)))),
                replaced);
    }

    private static void requireFits(boolean fits, RecordView record) throws IOException {
        if (!fits) {
            throw new IOException(
                    "the pending message at position " + record.position() + " is too large to be stored again");
        }
    }
}
