package io.keelmq.core.internal.metadata;

import io.keelmq.core.internal.error.BrokerException;
import io.keelmq.core.internal.error.Status;
import io.keelmq.store.internal.metadata.ConsumerOffsets;
import io.keelmq.store.internal.metadata.MetadataStore;
import io.keelmq.store.internal.state.BrokerState;
import io.keelmq.store.internal.state.Topic;
import io.keelmq.store.internal.state.TopicConfig;

/** How many topics, queues, groups and offsets clients can create. What exists already is never refused, even beyond these. */
public record MetadataQuota(
        MetadataStore metadata, ConsumerOffsets offsets, int maxTopics, int maxQueues, int maxGroups, int maxOffsets) {
    /** For a new topic, or new settings of one. On the {@link MetadataWriter}, so that no two pass for one place. */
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

    /** {@code unstored} are groups that are in use, and on their way into the log. */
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
        return new BrokerException(Status.FORBIDDEN, cause);
    }
}
