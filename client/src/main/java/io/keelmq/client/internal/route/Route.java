package io.keelmq.client.internal.route;

import java.util.List;

/** A topic's queues on the brokers that have a master, in the order of broker name and id. */
public record Route(List<TopicQueue> readable, List<TopicQueue> writable) {}
