package io.keelmq.store.internal.delivery;

import io.keelmq.message.internal.MessageDraft;
import io.keelmq.message.internal.MessageProperties;
import io.keelmq.message.internal.Names;
import io.keelmq.message.internal.RecordLink;
import io.keelmq.message.internal.RecordView;
import io.keelmq.store.internal.metadata.MetadataStore;
import io.keelmq.store.internal.read.DeadLetterReason;
import io.keelmq.store.internal.read.LegacyRetries;
import io.keelmq.store.internal.read.TimeToLive;
import io.keelmq.store.internal.state.GroupConfig;
import io.keelmq.store.internal.state.PendingRecord;
import io.keelmq.store.internal.state.StateChange;
import io.keelmq.store.internal.state.Topic;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Acknowledges, extends and expires the leases of popped messages. Callers hold the delivery lock. */
public final class LeaseManager {
    private static final int REMEMBERED = 1 << 15;

    private final DeliveryWriter deliveryWriter;
    private final PendingReader pendingReader;
    private final RetryCopier copier;
    private final DeadLetterWriter deadLetters;
    private final MetadataStore metadata;

    /** Saves most acknowledgements a look-up in the key index. */
    private final Map<Lease, Long> recentIds = new LinkedHashMap<>();

    private volatile long expiringBelow;

    public LeaseManager(
            DeliveryWriter deliveryWriter,
            PendingReader pendingReader,
            RetryCopier copier,
            DeadLetterWriter deadLetters,
            MetadataStore metadata) {
        this.deliveryWriter = deliveryWriter;
        this.pendingReader = pendingReader;
        this.copier = copier;
        this.deadLetters = deadLetters;
        this.metadata = metadata;
    }

    /** From now on, a new lease of a message before this position embeds the message, whose file is about to expire. */
    void expectExpiryBelow(long position) {
        expiringBelow = position;
    }

    MessageDraft draft(Lease lease, RecordView message, long untilMillis) {
        MessageDraft draft = lease.draft(untilMillis, true);
        return message.position() < expiringBelow ? draft.body(message.copy()) : draft;
    }

    void remember(Lease lease, long offset) {
        recentIds.put(lease, PendingRecord.id(PendingRecord.LEASES, offset));
        if (recentIds.size() > REMEMBERED) {
            recentIds.remove(recentIds.keySet().iterator().next());
        }
    }

    private long pendingIdOf(Lease lease) throws IOException {
        Long pendingId = recentIds.remove(lease);
        return pendingId != null && pendingReader.isOpen(pendingId)
                ? pendingId
                : pendingReader.findOpen(PendingRecord.LEASES, lease.id(), record -> true);
    }

    /** Ends the leases. Leases that have expired or were already acknowledged are ignored. */
    CompletableFuture<Void> acknowledge(List<Lease> leases) throws IOException {
        for (Lease lease : leases) {
            long pendingId = pendingIdOf(lease);
            if (pendingId != RecordLink.NO_PENDING_ID) {
                deliveryWriter.add(new StateChange.Settle(pendingId));
            }
            deliveryWriter.matchDurabilityOf(metadata.topic(lease.topic()));
        }
        return deliveryWriter.write().durable();
    }

    /** Replaces a lease with one that starts now. The result is whether the lease was still open. */
    CompletableFuture<Boolean> extend(Lease lease, long nowMillis, long invisibleMillis, boolean counts)
            throws IOException {
        long pendingId = pendingIdOf(lease);
        RecordView record = pendingId == RecordLink.NO_PENDING_ID ? null : pendingReader.read(pendingId);
        Topic topic = record == null ? null : pendingReader.destinationOf(record);
        if (record == null || topic == null) {
            return CompletableFuture.completedFuture(false);
        }
        Lease next = lease.poppedAt(nowMillis);
        MessageDraft draft = next.draft(nowMillis + invisibleMillis, counts)
                .body(record.body())
                .link(RecordLink.settling(pendingId));
        if (!deliveryWriter.addPending(PendingRecord.LEASES, topic, draft)) {
            throw new IOException("the message is too large to be stored again");
        }
        DeliveryWriter.Written written = deliveryWriter.write();
        written.locations().forEach(location -> remember(next, location.offset()));
        return written.durable().thenApply(done -> true);
    }

    /** Returns the leased message, or null if it was purged or is damaged. */
    @Nullable
    RecordView messageOf(RecordView record) throws IOException {
        Lease lease = Lease.of(record);
        return record.bodyBytes() > 0
                ? RecordView.of(record.body())
                : pendingReader.readMessage(lease.topic(), lease.queueId(), lease.offset());
    }

    /**
     * Copies the message to the group's retry topic or, after its last attempt, to the dead-letter topic. Returns false
     * if it is too large.
     */
    boolean expire(RecordView record) throws IOException {
        Lease lease = Lease.of(record);
        recentIds.remove(lease);
        RecordView source = messageOf(record);
        String retryTopic = source == null ? null : retryTopicOf(lease, source, record.position());
        if (source == null || retryTopic == null) {
            deliveryWriter.add(new StateChange.Settle(PendingRecord.idOf(record)));
            return true;
        }
        boolean counts = Lease.counts(record);
        MessageDraft message = copier.of(source)
                .reconsumeTimes(source.reconsumeTimes() + (counts ? 1 : 0))
                .link(RecordLink.settling(PendingRecord.idOf(record)));
        message.properties()
                .putIfAbsent(MessageProperties.FIRST_POP_TIME, Long.toString(lease.popTimeMillis()))
                .putName(MessageProperties.ORIGIN_GROUP, lease.group());
        Names.parsePopRetryTopic(retryTopic)
                .filter(name -> !name.topic().startsWith(Names.RETRY_PREFIX))
                .ifPresent(name -> message.properties()
                        .putName(MessageProperties.RETRY_TOPIC, name.topic())); // RocketMQ's retries lack it
        if ((!counts || source.reconsumeTimes() < maxRetriesOf(lease.group()))
                && Names.isUsableRetryTopic(retryTopic)) {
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
