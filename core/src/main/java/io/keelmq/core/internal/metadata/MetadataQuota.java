package io.keelmq.core.internal.metadata;

import io.keelmq.core.internal.error.BrokerException;
import io.keelmq.core.internal.error.Status;
import io.keelmq.store.internal.metadata.ConsumerOffsets;
import io.keelmq.store.internal.metadata.MetadataStore;
import io.keelmq.store.internal.state.BrokerState;
import io.keelmq.store.internal.state.Topic;
import io.keelmq.store.internal.state.TopicConfig;

/**
 * Limits how many topics, queues, groups and offsets clients can create. What exists already stays usable, even above
 * the limits.
 */
public record MetadataQuota(
        MetadataStore metadata, ConsumerOffsets offsets, int maxTopics, int maxQueues, int maxGroups, int maxOffsets) {
    /**
     * Checks a new topic, or new settings of one. Call it on the {@link MetadataWriter}, so that two changes cannot
     * both take the last room.
     */
    public void requireRoomFor(TopicConfig wanted) {
        Topic old = metadata.topic(wanted.name());
        BrokerState.Counts counts = metadata.counts();
        int moreQueues = wanted.queues() - (old == null ? 0 : old.config().queues());
        if (old == null && counts.topics() >= maxTopics) {
            throw refusal("the broker has " + counts.topics() + " topics, and maxTopics is " + maxTopics);
        }
        if (moreQueues > 0 && counts.queues() + moreQueues > maxQueues) {
            throw refusal("the broker would have " + (counts.queues() + moreQueues) + " queues, and maxQueues is "
                    + maxQueues);
        }
    }

    /** {@code unstored} counts the groups that are in use and not yet in the log. */
    public void requireRoomForGroup(int unstored) {
        if (metadata.counts().groups() + unstored >= maxGroups) {
            throw refusal("the broker has no room for another group: maxGroups is " + maxGroups);
        }
    }

    public void requireRoomForOffset(String group, String topic, int queueId) {
        if (offsets.count() >= maxOffsets
                && offsets.committed(group, topic, queueId).isEmpty()) {
            throw refusal("the broker has no room for another consumer offset: maxConsumerOffsets is " + maxOffsets);
        }
    }

    private static BrokerException refusal(String cause) {
        return new BrokerException(Status.QUOTA_EXCEEDED, cause);
    }
}
