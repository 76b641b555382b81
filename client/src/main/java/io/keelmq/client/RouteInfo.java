package io.keelmq.client;

import java.util.List;

/**
 * Lists the brokers and queues that the name service advertises for a topic, ordered by broker name and queue index.
 *
 * @param brokers the brokers that have the topic and are up
 * @param readableQueues the queues that consumers read; empty if the topic is write-only
 * @param writableQueues the queues that producers write; empty if the topic is read-only
 */
public record RouteInfo(List<BrokerInfo> brokers, List<QueueId> readableQueues, List<QueueId> writableQueues) {}
