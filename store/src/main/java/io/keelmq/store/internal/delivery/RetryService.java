package io.keelmq.store.internal.delivery;

import io.keelmq.commitlog.internal.disk.Time;
import io.keelmq.message.internal.MessageDraft;
import io.keelmq.message.internal.Names;
import io.keelmq.message.internal.PropertyName;
import io.keelmq.message.internal.RecordLink;
import io.keelmq.message.internal.RecordView;
import io.keelmq.store.internal.config.DeliveryPolicy;
import io.keelmq.store.internal.read.DeadLetterReason;
import io.keelmq.store.internal.read.MessageLookup;
import io.keelmq.store.internal.state.GroupConfig;
import io.keelmq.store.internal.state.PendingRecord;
import io.keelmq.store.internal.state.Topic;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;

/**
 * Schedules the retry of a message that a consumer has failed on, or dead-letters it after the last attempt. Callers
 * hold the delivery lock.
 */
public record RetryService(
        DeliveryWriter deliveryWriter,
        RetryCopier copier,
        DeadLetterWriter deadLetters,
        MessageLookup lookups,
        DeliveryPolicy policy,
        Time time) {
    private static final int FIRST_LEVEL = 3;

    /**
     * The result is whether there is a message at this position.
     *
     * @param level the delay level; 0 to back off further with each attempt, negative to dead-letter at once
     */
    CompletableFuture<Boolean> sendBack(GroupConfig group, long position, int level, int maxRetries)
            throws IOException {
        RecordView record = lookups.byPosition(position).map(RecordView::of).orElse(null);
        if (record == null || Names.isInternalTopic(record.topic())) {
            return CompletableFuture.completedFuture(false);
        }
        deliveryWriter.requireSpace();
        int attempts = record.reconsumeTimes();
        MessageDraft message = copier.of(record).reconsumeTimes(attempts + 1);
        message.properties().put("WAIT", "false");
        boolean retried = level >= 0
                && attempts < maxRetries
                && group.retryQueues() > 0
                && retry(group, message, policy.level(level == 0 ? FIRST_LEVEL + (long) attempts : level), position);
        if (!retried) {
            PendingRecord.clearPending(message);
            if (!deadLetters.add(group.name(), message, DeadLetterReason.RETRIES_EXHAUSTED)) {
                throw new IOException("the message is too large to be stored again");
            }
        }
        return written(deliveryWriter.write()).thenApply(done -> true);
    }

    private boolean retry(GroupConfig group, MessageDraft message, int level, long position) throws IOException {
        Topic topic = copier.groupTopic(Names.retryTopic(group.name()), group.retryQueues());
        int queueId = (int) (position % Math.max(1, topic.config().writeQueues()));
        PendingRecord.makePending(
                message, topic.name(), queueId, PendingRecord.dueAfter(time.epochMillis(), policy.delayMillis(level)));
        message.properties().put(PropertyName.DELAY.text(), level);
        return deliveryWriter.addPending(PendingRecord.TIMERS, topic, message);
    }

    /** Dead-letters a message that the consumer sends itself, as an ordered consumer does when it gives up. */
    CompletableFuture<DeliveryWriter.Location> deadLetter(String group, MessageDraft message) throws IOException {
        deliveryWriter.requireSpace();
        copier.keepDurability(message);
        if (!deadLetters.add(group, message.link(RecordLink.NONE), DeadLetterReason.RETRIES_EXHAUSTED)) {
            throw new IOException("the message is too large to be stored again");
        }
        DeliveryWriter.Written written = deliveryWriter.write();
        return written(written).thenApply(done -> written.locations().get(0));
    }

    private static CompletableFuture<Void> written(DeliveryWriter.Written written) throws IOException {
        if (written.locations().isEmpty()) {
            throw new IOException("the group's topic has just been deleted; try again");
        }
        return written.durable();
    }
}
