package io.keelmq.core.internal.topics;

import io.keelmq.common.internal.model.KeyQueues;
import io.keelmq.core.internal.error.BrokerException;
import io.keelmq.core.internal.error.Status;
import io.keelmq.store.internal.metadata.ConsumerOffsets;
import io.keelmq.store.internal.read.MessageReader;
import io.keelmq.store.internal.state.OffsetKey;
import io.keelmq.store.internal.state.TopicConfig;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/**
 * Remaps a topic's ordering keys when its queues are reduced. It refuses while the removed queues hold unconsumed
 * messages, which later messages with the same keys could overtake.
 */
public record KeyQueueReduction(MessageReader reader, ConsumerOffsets offsets, String brokerName) {
    public static Optional<KeyQueues> keyQueuesOf(TopicConfig topic) {
        return Optional.ofNullable(topic.attributes().get(KeyQueues.ATTRIBUTE)).flatMap(KeyQueues::parse);
    }

    /** Returns the changed topic, with its keys mapped onto the queues that remain. */
    TopicConfig apply(TopicConfig changed) {
        KeyQueues keys = keyQueuesOf(changed).orElse(null);
        int used = keys == null
                ? 0
                : keys.forBroker(brokerName).map(KeyQueues.BrokerQueues::queues).orElse(0);
        if (keys == null || changed.readQueues() >= used) {
            return changed;
        }
        Set<String> groups = offsets.all().keySet().stream()
                .filter(key -> key.topic().equals(changed.name()))
                .map(OffsetKey::group)
                .collect(Collectors.toCollection(TreeSet::new));
        for (int queue = changed.readQueues(); queue < used; queue++) {
            requireConsumed(changed.name(), queue, groups);
        }
        Map<String, String> attributes = new HashMap<>(changed.attributes());
        attributes.put(
                KeyQueues.ATTRIBUTE,
                keys.reducedTo(brokerName, changed.readQueues()).toString());
        return changed.withAttributes(attributes);
    }

    private void requireConsumed(String topic, int queue, Set<String> groups) {
        long end = reader.maxOffset(topic, queue);
        if (end == reader.minOffset(topic, queue)) {
            return;
        }
        Optional<String> behind = groups.stream()
                .filter(group -> offsets.committed(group, topic, queue).orElse(0) < end)
                .findFirst();
        if (groups.isEmpty() || behind.isPresent()) {
            throw new BrokerException(
                    Status.INVALID_ARGUMENT,
                    ("queue %d of %s has messages that %s consumed, and their ordering keys would move past them."
                                    + " Wait until they are consumed, or give them up by removing the attribute %s")
                            .formatted(
                                    queue,
                                    topic,
                                    behind.map(group -> "the group " + group + " has not")
                                            .orElse("no group has"),
                                    KeyQueues.ATTRIBUTE));
        }
    }
}
