package io.keelmq.store.internal.delivery;

import io.keelmq.commitlog.internal.disk.Time;
import io.keelmq.message.internal.MessageDraft;
import io.keelmq.message.internal.MessageProperties;
import io.keelmq.message.internal.Names;
import io.keelmq.message.internal.RecordView;
import io.keelmq.store.internal.metadata.MetadataStore;
import io.keelmq.store.internal.read.DeadLetterReason;
import io.keelmq.store.internal.read.LegacyRetries;
import io.keelmq.store.internal.state.OffsetKey;
import io.keelmq.store.internal.state.PendingRecord;
import io.keelmq.store.internal.state.StateChange;
import io.keelmq.store.internal.state.Topic;
import java.io.IOException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Moves a consumer group's unread retries between its pull and POP retry topics. Each retry becomes a timer that is due
 * at once and advances the group's offset in the same record, so a crash neither loses nor duplicates it. Callers hold
 * the delivery lock, except for {@link #hasUnread}.
 */
public record RetryTopicMover(
        DeliveryWriter deliveryWriter,
        PendingReader pendingReader,
        RetryCopier copier,
        DeadLetterWriter deadLetters,
        PopReader reader,
        MetadataStore metadata,
        Time time) {
    private static final int RECORDS_PER_STEP = 1024;

    /**
     * The destination of one retry.
     *
     * @param origin the topic that the message was sent to; if it is gone, the retry is dead-lettered
     */
    record Target(String retryTopic, String origin) {}

    interface Router {
        /** Returns null for a record that does not belong to the group. */
        @Nullable
        Target targetOf(RecordView retry) throws IOException;
    }

    /** Thread-safe. */
    boolean hasUnread(String group, String retryTopic) {
        Topic topic = metadata.topic(retryTopic);
        int queues = topic == null ? 0 : topic.config().queues();
        for (int id = 0; id < queues; id++) {
            OffsetKey key = new OffsetKey(group, retryTopic, id);
            if (firstUnread(key) < reader.end(key)) {
                return true;
            }
        }
        return false;
    }

    long firstUnread(OffsetKey key) {
        return Math.max(
                reader.reader().minOffset(key.topic(), key.queueId()),
                reader.offsets()
                        .committed(key.group(), key.topic(), key.queueId())
                        .orElse(0));
    }

    /** Moves some of the POP retries for this topic to the group's pull retry topic. */
    void toPull(String group, String topic) throws IOException {
        Target target = new Target(Names.retryTopic(group), topic);
        moveSome(group, Names.popRetryTopic(group, topic), retry -> target);
    }

    /** Turns some of the POP retries for this topic back into timers, which the hand-back converts. */
    void toTimers(String group, String topic) throws IOException {
        Target target = new Target(Names.popRetryTopic(group, topic), topic);
        moveSome(group, target.retryTopic(), retry -> target);
    }

    /** Moves some of the group's pull retries, each to the POP retries for its own topic. */
    void toPop(String group) throws IOException {
        moveSome(group, Names.retryTopic(group), retry -> {
            String origin = Objects.requireNonNullElse(retry.properties().name(MessageProperties.RETRY_TOPIC), "");
            return LegacyRetries.isPopRetry(retry) ? null : new Target(Names.popRetryTopic(group, origin), origin);
        });
    }

    private void moveSome(String group, String source, Router router) throws IOException {
        Topic topic = metadata.topic(source);
        for (int id = 0; topic != null && id < topic.config().queues(); id++) {
            OffsetKey key = new OffsetKey(group, source, id);
            if (firstUnread(key) < reader.end(key)) {
                reader.requireOffset(key, topic);
                var unused = moveSome(topic, key, firstUnread(key), router);
            }
        }
    }

    /**
     * Returns the offset to continue with. A group without an offset in the queue gets one only if a record belongs to
     * it.
     */
    long moveSome(Topic source, OffsetKey key, long from, Router router) throws IOException {
        Long committed = reader.offsets().written(key);
        long end = Math.min(reader.end(key), from + RECORDS_PER_STEP);
        long offset = from;
        for (; offset < end && !deliveryWriter.isLarge(); offset++) {
            RecordView retry = pendingReader.readMessage(key.topic(), key.queueId(), offset);
            Target target = retry == null ? null : router.targetOf(retry);
            if (retry == null || target == null) {
                continue;
            }
            deliveryWriter.requireSpace();
            if (committed == null) {
                reader.requireOffset(key, source);
                committed = 0L;
            }
            if (addTimer(retry, target, new StateChange.AdvanceOffset(key, committed, offset + 1))) {
                committed = offset + 1;
            } else {
                deadLetters.addOnce(key.group(), retry, DeadLetterReason.RETRIES_EXHAUSTED);
                // A power loss must not lose the dead letter and keep the new offset.
                var unused = deliveryWriter.writeAndFlush();
            }
        }
        if (committed != null && committed < offset) {
            deliveryWriter.add(new StateChange.AdvanceOffset(key, committed, offset));
        }
        var unused = deliveryWriter.write();
        return offset;
    }

    /** Returns false if the retry has no destination, or is too large. */
    private boolean addTimer(RecordView retry, Target target, StateChange.AdvanceOffset advance) throws IOException {
        if (metadata.topic(target.origin()) == null || !Names.isUsableRetryTopic(target.retryTopic())) {
            return false;
        }
        Topic destination = copier.retryTopic(advance.key().group(), target.retryTopic());
        MessageDraft message = copier.of(pendingReader.flushed(retry));
        message.properties().putName(MessageProperties.RETRY_TOPIC, target.origin());
        PendingRecord.makePending(message, destination.name(), 0, time.epochMillis());
        PendingRecord.advanceWith(message, advance);
        return deliveryWriter.addPending(PendingRecord.TIMERS, destination, message);
    }
}
