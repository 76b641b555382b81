package io.keelmq.client.internal.route;

import io.keelmq.common.internal.model.KeyQueues;
import java.util.List;
import java.util.Optional;

/** Lists the brokers that have a topic and its readable and writable queues, ordered by broker name and queue id. */
public record Route(
        List<BrokerEndpoint> brokers,
        List<TopicQueue> readable,
        List<TopicQueue> writable,
        Optional<KeyQueues> orderTopicConf) {
    public static final int PERM_READ = 4;
    public static final int PERM_WRITE = 2;
}
