package io.keelmq.client.internal.route;

import java.util.List;
import java.util.stream.IntStream;

/** Identifies one queue of a topic, together with the address of its broker. */
public record TopicQueue(BrokerEndpoint broker, String topic, int id) {
    /** Returns the queues from 0 to {@code count - 1}. */
    public static List<TopicQueue> range(BrokerEndpoint broker, String topic, int count) {
        return IntStream.range(0, count)
                .mapToObj(id -> new TopicQueue(broker, topic, id))
                .toList();
    }

    public QueueKey key() {
        return new QueueKey(topic, broker.name(), id);
    }

    @Override
    public String toString() {
        return "queue " + id + " of " + topic;
    }
}
