package io.keelmq.client;

import io.keelmq.client.internal.route.QueueKey;
import io.keelmq.client.internal.route.TopicQueue;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * Identifies one queue of a topic, which Kafka would call a partition.
 *
 * @param topic the topic's name
 * @param broker the name of the broker that has the queue
 * @param index the queue's number, counted from 0 on each broker
 */
public record QueueId(String topic, String broker, int index) {
    @Override
    public String toString() {
        return key().toString();
    }

    static QueueId of(QueueKey key) {
        return new QueueId(key.topic(), key.broker(), key.index());
    }

    static List<QueueId> listOf(List<TopicQueue> queues) {
        return queues.stream().map(queue -> of(queue.key())).toList();
    }

    static Set<QueueId> setOf(Set<QueueKey> keys) {
        Set<QueueId> queues = new LinkedHashSet<>();
        keys.forEach(key -> queues.add(of(key)));
        return Collections.unmodifiableSet(queues);
    }

    QueueKey key() {
        return new QueueKey(topic, broker, index);
    }
}
