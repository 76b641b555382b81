package io.keelmq.store.internal.delivery;

import io.keelmq.message.internal.MessageDraft;
import io.keelmq.message.internal.MessageProperties;
import io.keelmq.message.internal.Names;
import io.keelmq.message.internal.RecordLink;
import io.keelmq.message.internal.RecordView;
import io.keelmq.store.internal.metadata.MetadataStore;
import io.keelmq.store.internal.pending.PendingIndexBuilder;
import io.keelmq.store.internal.read.DeadLetterReason;
import io.keelmq.store.internal.read.LegacyRetries;
import io.keelmq.store.internal.read.TimeToLive;
import io.keelmq.store.internal.state.GroupConfig;
import io.keelmq.store.internal.state.Lease;
import io.keelmq.store.internal.state.LeaseBlock;
import io.keelmq.store.internal.state.LeaseTable;
import io.keelmq.store.internal.state.OffsetKey;
import io.keelmq.store.internal.state.PendingRecord;
import io.keelmq.store.internal.state.StateChange;
import io.keelmq.store.internal.state.Topic;
import io.keelmq.store.internal.support.WakeUpSignal;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Starts and expires the leases of shared pops, and acknowledges and extends those in the {@link LeaseTable}. It reads
 * nothing from disk. Callers hold the delivery lock, except for {@link #prepareExpiry}.
 */
public final class LeaseManager {
    /** Saving a checkpoint takes about twice as much heap again. */
    private static final long MAX_TABLE_BYTES = Runtime.getRuntime().maxMemory() / 8;

    private record BlockKey(OffsetKey queue, long firstOffset) {}

    private final DeliveryWriter deliveryWriter;
    private final LeaseTable table;
    private final PendingReader pendingReader;
    private final RetryCopier copier;
    private final DeadLetterWriter deadLetters;
    private final MetadataStore metadata;
    private final WakeUpSignal timerSignal;

    private volatile long expiringBelow;

    public LeaseManager(
            DeliveryWriter deliveryWriter,
            LeaseTable table,
            PendingReader pendingReader,
            RetryCopier copier,
            DeadLetterWriter deadLetters,
            MetadataStore metadata,
            WakeUpSignal timerSignal) {
        this.deliveryWriter = deliveryWriter;
        this.table = table;
        this.pendingReader = pendingReader;
        this.copier = copier;
        this.deadLetters = deadLetters;
        this.metadata = metadata;
        this.timerSignal = timerSignal;
    }

    /** From now on, a new lease of a message before this position embeds the message, whose file is about to expire. */
    void expectExpiryBelow(long position) {
        expiringBelow = position;
    }

    /**
     * Leases the messages, and advances the group's offset in the same record. So after a crash a message is either leased
     * or unread. Returns when that may be acknowledged.
     */
    CompletableFuture<Void> start(
            Topic topic, StateChange.AdvanceOffset advance, List<RecordView> messages, long nowMillis, long untilMillis)
            throws IOException {
        if (messages.isEmpty()) {
            deliveryWriter.add(topic, advance);
        } else if (messages.get(0).position() < expiringBelow) {
            addRecords(topic, advance, messages, nowMillis, untilMillis);
        } else if (table.bytes() >= MAX_TABLE_BYTES) {
            throw new IOException(
                    "the heap has no room to track more popped messages until some are acknowledged or expire");
        } else {
            long[] offsets =
                    messages.stream().mapToLong(RecordView::queueOffset).toArray();
            deliveryWriter.add(
                    topic, new StateChange.StartLeases(advance, LeaseBlock.of(offsets, nowMillis, untilMillis, true)));
        }
        return writeAndWakeTimer(untilMillis - nowMillis);
    }

    /** Gives each lease a pending record that embeds its message if need be, and advances the offset past it. */
    private void addRecords(
            Topic topic, StateChange.AdvanceOffset advance, List<RecordView> messages, long nowMillis, long untilMillis)
            throws IOException {
        OffsetKey key = advance.key();
        long from = advance.from();
        for (RecordView message : messages) {
            Lease lease = new Lease(key.group(), key.topic(), key.queueId(), message.queueOffset(), nowMillis);
            MessageDraft draft = lease.draft(untilMillis, true);
            if (message.position() < expiringBelow) {
                draft.body(message.copy());
            }
            PendingRecord.advanceWith(draft, new StateChange.AdvanceOffset(key, from, lease.offset() + 1));
            if (!deliveryWriter.addPending(PendingRecord.LEASES, topic, draft)) {
                throw new IOException("a lease does not fit a log file (mappedFileSizeCommitLog)");
            }
            from = lease.offset() + 1;
        }
        if (from != advance.to()) {
            deliveryWriter.add(topic, new StateChange.AdvanceOffset(key, from, advance.to()));
        }
    }

    private CompletableFuture<Void> writeAndWakeTimer(long invisibleMillis) throws IOException {
        CompletableFuture<Void> durable = deliveryWriter.write().durable();
        if (invisibleMillis <= PendingIndexBuilder.LOOK_AHEAD_MILLIS) {
            timerSignal.raise();
        }
        return durable;
    }

    /**
     * Ends the leases that are in the table.
     *
     * @param others receives the remaining leases, if any of them can have a pending record
     */
    CompletableFuture<Void> acknowledge(List<Lease> leases, Consumer<Lease> others) throws IOException {
        Map<BlockKey, Long> ended = new LinkedHashMap<>();
        for (Lease lease : leases) {
            if (table.has(lease)) {
                BlockKey block = new BlockKey(lease.key(), LeaseBlock.firstOffsetOf(lease.offset()));
                ended.merge(block, LeaseBlock.bitOf(lease.offset()), (bits, bit) -> bits | bit);
            } else if (pendingReader.hasOpen(PendingRecord.LEASES)) {
                others.accept(lease);
            }
            deliveryWriter.matchDurabilityOf(metadata.topic(lease.topic()));
        }
        ended.forEach((block, offsets) ->
                deliveryWriter.add(new StateChange.EndLeases(block.queue(), block.firstOffset(), offsets)));
        return deliveryWriter.write().durable();
    }

    /** Replaces a lease in the table with one that starts now. The result is whether the table had the lease. */
    CompletableFuture<Boolean> extend(Lease lease, DeliveryService.Extended next, boolean counts) throws IOException {
        if (!table.has(lease)) {
            return CompletableFuture.completedFuture(false);
        }
        LeaseBlock block = LeaseBlock.of(new long[] {lease.offset()}, next.popTimeMillis(), next.untilMillis(), counts)
                .get(0);
        deliveryWriter.add(new StateChange.ExtendLease(lease.key(), block));
        deliveryWriter.matchDurabilityOf(metadata.topic(lease.topic()));
        return writeAndWakeTimer(next.untilMillis() - next.popTimeMillis()).thenApply(done -> true);
    }

    /** Creates the topic that {@link #expire} will write to. That waits for a flush, so the caller holds no lock. */
    void prepareExpiry(RecordView record, RecordView source) throws IOException {
        Lease lease = Lease.of(record);
        String retryTopic = retryTopicOf(lease, source, record.position());
        if (retryTopic != null) {
            var unused = mayRetry(record, source, lease.group(), retryTopic)
                    ? copier.retryTopic(lease.group(), retryTopic)
                    : deadLetters.topicOf(lease.group());
        }
    }

    /**
     * Copies the message to the group's retry topic or, after its last attempt, to the dead-letter topic. Returns false
     * if it is too large.
     *
     * @param source the leased message, or null if it was purged or is damaged
     */
    boolean expire(RecordView record, @Nullable RecordView source) throws IOException {
        Lease lease = Lease.of(record);
        String retryTopic = source == null ? null : retryTopicOf(lease, source, record.position());
        if (source == null || retryTopic == null) {
            deliveryWriter.add(new StateChange.Settle(PendingRecord.idOf(record)));
            return true;
        }
        MessageDraft message = copier.of(source)
                .reconsumeTimes(source.reconsumeTimes() + (Lease.counts(record) ? 1 : 0))
                .link(RecordLink.settling(PendingRecord.idOf(record)));
        message.properties()
                .putIfAbsent(MessageProperties.FIRST_POP_TIME, Long.toString(lease.popTimeMillis()))
                .putName(MessageProperties.ORIGIN_GROUP, lease.group());
        Names.parsePopRetryTopic(retryTopic)
                .filter(name -> !name.topic().startsWith(Names.RETRY_PREFIX))
                .ifPresent(name -> message.properties()
                        .putName(MessageProperties.RETRY_TOPIC, name.topic())); // RocketMQ's retries lack it
        if (mayRetry(record, source, lease.group(), retryTopic)) {
            TimeToLive.mark(message);
            if (deliveryWriter.add(copier.retryTopic(lease.group(), retryTopic), 0, message)) {
                return true;
            }
        }
        return deadLetters.add(
                lease.group(),
                message.link(RecordLink.settling(PendingRecord.idOf(record))),
                DeadLetterReason.RETRIES_EXHAUSTED);
    }

    private boolean mayRetry(RecordView record, RecordView source, String group, String retryTopic) {
        return (!Lease.counts(record) || source.reconsumeTimes() < maxRetriesOf(group))
                && Names.isUsableRetryTopic(retryTopic);
    }

    /** Returns the group's retry topic for this lease, or null if the popped topic has been deleted. */
    private @Nullable String retryTopicOf(Lease lease, RecordView source, long leasePosition) {
        String group = lease.group();
        String topic = lease.topic();
        if (topic.equals(Names.retryTopic(group)) || topic.startsWith(Names.popRetryTopic(group, ""))) {
            return topic;
        }
        String popped = Names.parseLegacyPopRetryTopic(group, topic)
                .filter(name -> LegacyRetries.isPopRetry(source))
                .orElse(topic);
        return pendingReader.topicAsOf(popped, leasePosition) == null ? null : Names.popRetryTopic(group, popped);
    }

    int maxRetriesOf(String group) {
        GroupConfig config = metadata.group(group);
        return (config != null ? config : GroupConfig.of(group)).maxRetries();
    }
}
