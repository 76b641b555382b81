package io.keelmq.store.internal.delivery;

import io.keelmq.message.internal.MessageDraft;
import io.keelmq.message.internal.MessageProperties;
import io.keelmq.message.internal.Names;
import io.keelmq.message.internal.PropertyName;
import io.keelmq.message.internal.RecordLink;
import io.keelmq.message.internal.RecordView;
import io.keelmq.store.internal.metadata.MetadataStore;
import io.keelmq.store.internal.read.LegacyRetries;
import io.keelmq.store.internal.read.MessageLookup;
import io.keelmq.store.internal.state.Topic;
import java.io.IOException;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;

/**
 * Resends dead letters to their consumer group or original topic. A dead letter stays in its topic, and counts as
 * resent once a later copy with its id exists, so an interrupted resend can be repeated. Callers hold the delivery
 * lock.
 */
public record DeadLetterResender(
        DeliveryWriter deliveryWriter,
        PendingReader pendingReader,
        RetryCopier copier,
        MessageLookup lookups,
        MetadataStore metadata) {
    /** The result is false if the dead letter is gone or was already resent. */
    CompletableFuture<Boolean> resend(String group, long offset, boolean toTopic) throws IOException {
        RecordView letter = pendingReader.readMessage(Names.deadLetterTopic(group), 0, offset);
        if (letter == null || wasResent(group, letter)) {
            return CompletableFuture.completedFuture(false);
        }
        deliveryWriter.requireSpace();
        MessageDraft message =
                new MessageDraft().copyFrom(letter).reconsumeTimes(0).link(RecordLink.NONE);
        message.properties().remove(MessageProperties.DEAD_REASON).remove(PropertyName.DELAY.text());
        String retryTopic = retryTopicOf(group, letter);
        if (Names.parsePopRetryTopic(retryTopic).isEmpty()) {
            // With these it could be mistaken for another group's POP retry.
            message.properties().remove(MessageProperties.ORIGIN_GROUP).remove(MessageProperties.FIRST_POP_TIME);
        }
        Topic topic = toTopic ? metadata.topic(originOf(letter)) : copier.retryTopic(group, retryTopic);
        if (topic == null) {
            throw new IOException("the topic of the dead letter at offset " + offset + " no longer exists");
        }
        copier.keepDurability(message);
        if (!deliveryWriter.add(
                topic, (int) (offset % Math.max(1, topic.config().writeQueues())), message)) {
            throw new IOException("the dead letter at offset " + offset + " is too large to be stored again");
        }
        return deliveryWriter.write().durable().thenApply(done -> true);
    }

    boolean wasResent(String group, RecordView letter) throws IOException {
        String id = letter.properties().value(PropertyName.UNIQ_KEY);
        long position = letter.position();
        Predicate<RecordView> isCopy = copy -> copy.position() > position
                && copy.reconsumeTimes() == 0
                && copy.properties().name(MessageProperties.RETRY_TOPIC) != null;
        return id != null
                && (lookups.anyWithId(
                                retryTopicOf(group, letter), id, 0, isCopy.and(copy -> !LegacyRetries.isPopRetry(copy)))
                        || lookups.anyWithId(
                                Names.legacyPopRetryTopic(group, originOf(letter)),
                                id,
                                0,
                                isCopy.and(copy -> LegacyRetries.mayBelongTo(copy, group, originOf(letter))))
                        || lookups.anyWithId(originOf(letter), id, 0, isCopy));
    }

    private static String originOf(RecordView letter) {
        return Objects.requireNonNullElse(letter.properties().name(MessageProperties.RETRY_TOPIC), "");
    }

    /** Chooses the POP retry topic for a message that was popped, which only then has an origin group. */
    private static String retryTopicOf(String group, RecordView letter) {
        String ofPops = Names.popRetryTopic(group, originOf(letter));
        return group.equals(letter.properties().name(MessageProperties.ORIGIN_GROUP))
                        && Names.isUsableRetryTopic(ofPops)
                ? ofPops
                : Names.retryTopic(group);
    }
}
