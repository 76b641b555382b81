package io.keelmq.client.internal.route;

import java.util.List;

/** The masters that have a topic, and their queues, in the order of broker name and id. */
public record Route(List<BrokerEndpoint> brokers, List<TopicQueue> readable, List<TopicQueue> writable) {
    public static final int PERM_READ = 4;
    public static final int PERM_WRITE = 2;
}
