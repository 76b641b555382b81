package io.keelmq.client.internal.produce;

import io.keelmq.client.internal.connection.ClientException;
import io.keelmq.client.internal.connection.NoAnswerException;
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

/** The lanes of one route, and which of them a message takes. Network thread only. */
final class Lanes {
    /** So many messages without a key go to one lane in a row, so that a topic with many queues still gets batches. */
    private static final int RUN = 32;

    private static final long AVOID_NANOS = TimeUnit.SECONDS.toNanos(5);

    final List<TopicQueue> queues;
    final List<KeySlot> keySlots;
    private final List<Lane> all;

    /** One for each key slot; null where its broker is away. */
    private final List<@Nullable Lane> ofKeys = new ArrayList<>();

    private final long brokers;
    private final Map<BrokerEndpoint, Long> failedAtNanos = new HashMap<>();
    private int turn;
    private int run;

    Lanes(List<TopicQueue> queues, List<KeySlot> keySlots) {
        this.queues = queues;
        this.keySlots = keySlots;
        Map<QueueKey, Lane> lanes = new HashMap<>();
        Function<TopicQueue, Lane> laneOf = queue -> lanes.computeIfAbsent(queue.key(), id -> new Lane(queue));
        all = queues.stream().map(laneOf).toList();
        for (KeySlot slot : keySlots) {
            TopicQueue queue = slot.queue();
            ofKeys.add(queue == null ? null : laneOf.apply(queue));
        }
        brokers = queues.stream().map(TopicQueue::broker).distinct().count();
        turn = ThreadLocalRandom.current().nextInt(Math.max(1, all.size()));
    }

    private int slotOf(String key) {
        return Math.abs(key.hashCode() % keySlots.size());
    }

    /** Why a message has no lane; null if the queues of keys are not known. */
    @Nullable
    ClientException absenceFor(Pending message) {
        return message.orderingKey == null || keySlots.isEmpty()
                ? null
                : new NoAnswerException(
                        keySlots.get(slotOf(message.orderingKey)).broker()
                                + " has the queue of this ordering key, and is away; if it is gone for good, remove the topic's attribute "
                                + KeyQueues.ATTRIBUTE,
                        false);
    }

    /** Null if it has an ordering key whose queue cannot be reached now. */
    @Nullable
    Lane laneOf(Pending message) {
        if (message.orderingKey != null) {
            return keySlots.isEmpty() ? null : ofKeys.get(slotOf(message.orderingKey));
        }
        if (run == RUN) {
            endRun();
        }
        run++;
        while (hasSoundBroker() && failedAtNanos.containsKey(all.get(turn).queue.broker())) {
            turn = (turn + 1) % all.size();
        }
        return all.get(turn);
    }

    /** The next message without a key takes another lane. */
    void endRun() {
        if (run > 0) {
            run = 0;
            turn = (turn + 1) % all.size();
        }
    }

    void avoid(BrokerEndpoint broker, long nowNanos) {
        if (queues.stream().anyMatch(queue -> queue.broker().equals(broker))) { // else it only gets keys
            failedAtNanos.put(broker, nowNanos);
        }
    }

    void forgive(long nowNanos) {
        failedAtNanos.values().removeIf(failedAt -> nowNanos - failedAt > AVOID_NANOS);
    }

    boolean hasSoundBroker() {
        return failedAtNanos.size() < brokers;
    }
}
