package io.keelmq.client.internal.route;

import io.keelmq.common.internal.model.KeyQueues;
import java.util.List;
import java.util.Optional;

/** The masters that have a topic, and their queues, in the order of broker name and id. */
public record Route(
        List<BrokerEndpoint> brokers,
        List<TopicQueue> readable,
        List<TopicQueue> writable,
        Optional<KeyQueues> orderTopicConf) {
    public static final int PERM_READ = 4;
    public static final int PERM_WRITE = 2;
}
