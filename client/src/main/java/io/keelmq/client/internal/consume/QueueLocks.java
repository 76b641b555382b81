package io.keelmq.client.internal.consume;

import io.keelmq.client.internal.connection.Futures;
import io.keelmq.client.internal.route.BrokerClient;
import io.keelmq.client.internal.route.BrokerEndpoint;
import io.keelmq.client.internal.route.QueueKey;
import io.keelmq.client.internal.route.TopicQueue;
import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.body.LockedQueues;
import io.keelmq.protocol.internal.body.MessageQueue;
import io.keelmq.protocol.internal.body.QueueLockRequest;
import io.keelmq.protocol.internal.frame.Frame;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Acquires, renews and releases a consumer's queue locks on the brokers. Calls block and are never concurrent. */
final class QueueLocks {
    private final BrokerClient brokers;
    private final String group;
    private final String clientId;
    private final boolean handOver;
    private final Map<QueueKey, TopicQueue> held = new HashMap<>();

    QueueLocks(BrokerClient brokers, String group, String clientId, QueueLockMode locking) {
        this.brokers = brokers;
        this.group = group;
        this.clientId = clientId;
        handOver = locking == QueueLockMode.HAND_OVER;
    }

    boolean holds(QueueKey id) {
        return held.containsKey(id);
    }

    /** Acquires or renews as many of these locks on one broker as it grants. */
    void lock(BrokerEndpoint broker, List<TopicQueue> queues) throws IOException {
        Set<MessageQueue> granted = Futures.await(brokers.call(
                broker,
                request(queues, RequestCode.LOCK_QUEUES),
                response -> Set.copyOf(
                        LockedQueues.decode(BrokerClient.requireSuccess("lock queues for group " + group, response)
                                        .body())
                                .queues())));
        queues.forEach(queue ->
                held.compute(queue.key(), (id, old) -> granted.contains(toMessageQueue(queue)) ? queue : null));
    }

    /** Ignores failures, because a lock that is not released expires. */
    void unlockAllBut(Predicate<QueueKey> needed) {
        Map<BrokerEndpoint, List<TopicQueue>> spare = held.values().stream()
                .filter(queue -> !needed.test(queue.key()))
                .collect(Collectors.groupingBy(TopicQueue::broker));
        held.keySet().removeIf(needed.negate());
        spare.forEach((broker, queues) -> brokers.call(broker, request(queues, RequestCode.UNLOCK_QUEUES), Frame::code)
                .exceptionally(failure -> 0)
                .join());
    }

    private Frame request(List<TopicQueue> queues, int code) {
        return new QueueLockRequest(
                        group,
                        clientId,
                        queues.stream().map(QueueLocks::toMessageQueue).toList(),
                        handOver)
                .encode(code);
    }

    private static MessageQueue toMessageQueue(TopicQueue queue) {
        return new MessageQueue(queue.topic(), queue.broker().name(), queue.id());
    }
}
