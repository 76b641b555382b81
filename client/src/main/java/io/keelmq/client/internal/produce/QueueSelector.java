package io.keelmq.client.internal.produce;

import io.keelmq.client.internal.connection.ClientException;
import io.keelmq.client.internal.connection.NoResponseException;
import io.keelmq.client.internal.route.BrokerEndpoint;
import io.keelmq.client.internal.route.QueueKey;
import io.keelmq.client.internal.route.TopicQueue;
import io.keelmq.common.internal.model.KeyQueues;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the queue for each message of a topic: by the hash of its ordering key, or else round-robin among healthy
 * brokers. It holds the send queues of one route. Network thread only.
 */
final class QueueSelector {
    /**
     * This many messages without a key go to one queue in a row, so that a topic with many queues still gets batches.
     */
    private static final int STICKY_MESSAGES = 32;

    private static final long AVOID_NANOS = TimeUnit.SECONDS.toNanos(5);

    final List<TopicQueue> queues;
    final List<KeySlot> keySlots;
    private final List<SendQueue> all;

    /** The send queue of each key slot; null where the broker is down. */
    private final List<@Nullable SendQueue> byKeySlot = new ArrayList<>();

    private final long brokers;
    private final Map<BrokerEndpoint, Long> failedAtNanos = new HashMap<>();
    private int current;
    private int stickyCount;

    QueueSelector(List<TopicQueue> queues, List<KeySlot> keySlots) {
        this.queues = queues;
        this.keySlots = keySlots;
        Map<QueueKey, SendQueue> sendQueues = new HashMap<>();
        Function<TopicQueue, SendQueue> select =
                queue -> sendQueues.computeIfAbsent(queue.key(), id -> new SendQueue(queue));
        all = queues.stream().map(select).toList();
        for (KeySlot slot : keySlots) {
            TopicQueue queue = slot.queue();
            byKeySlot.add(queue == null ? null : select.apply(queue));
        }
        brokers = queues.stream().map(TopicQueue::broker).distinct().count();
        current = ThreadLocalRandom.current().nextInt(Math.max(1, all.size()));
    }

    private int slotOf(String key) {
        return Math.abs(key.hashCode() % keySlots.size());
    }

    /** Explains why a keyed message has no queue; null if the key layout is not known yet. */
    @Nullable
    ClientException unavailableCause(PendingSend message) {
        return message.orderingKey == null || keySlots.isEmpty()
                ? null
                : new NoResponseException(
                        keySlots.get(slotOf(message.orderingKey)).broker()
                                + " has the queue of this ordering key, and is down; if it is gone permanently, remove the topic's attribute "
                                + KeyQueues.ATTRIBUTE,
                        false);
    }

    /** Returns null if the message has an ordering key whose queue is unavailable. */
    @Nullable
    SendQueue select(PendingSend message) {
        if (message.orderingKey != null) {
            return keySlots.isEmpty() ? null : byKeySlot.get(slotOf(message.orderingKey));
        }
        if (stickyCount == STICKY_MESSAGES) {
            rotate();
        }
        stickyCount++;
        while (hasHealthyBroker()
                && failedAtNanos.containsKey(all.get(current).queue.broker())) {
            current = (current + 1) % all.size();
        }
        return all.get(current);
    }

    /** Makes the next message without a key go to the next queue. */
    void rotate() {
        if (stickyCount > 0) {
            stickyCount = 0;
            current = (current + 1) % all.size();
        }
    }

    void markFailed(BrokerEndpoint broker, long nowNanos) {
        if (queues.stream()
                .anyMatch(queue -> queue.broker()
                        .equals(broker))) { // other brokers get only keyed messages, which cannot fail over
            failedAtNanos.put(broker, nowNanos);
        }
    }

    void expireFailures(long nowNanos) {
        failedAtNanos.values().removeIf(failedAt -> nowNanos - failedAt > AVOID_NANOS);
    }

    boolean hasHealthyBroker() {
        return failedAtNanos.size() < brokers;
    }
}
