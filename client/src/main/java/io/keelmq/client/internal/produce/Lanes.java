package io.keelmq.client.internal.produce;

import io.keelmq.client.internal.route.BrokerEndpoint;
import io.keelmq.client.internal.route.TopicQueue;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;

/** The lanes of one route, and which of them a message takes. Network thread only. */
final class Lanes {
    /** So many messages without a key go to one lane in a row, so that a topic with many queues still gets batches. */
    private static final int RUN = 32;

    private static final long AVOID_NANOS = TimeUnit.SECONDS.toNanos(5);

    final List<TopicQueue> queues;
    final List<Lane> all;

    private final long brokers;
    private final Map<BrokerEndpoint, Long> failedAtNanos = new HashMap<>();
    private int turn;
    private int run;

    Lanes(List<TopicQueue> queues) {
        this.queues = queues;
        all = queues.stream().map(Lane::new).toList();
        brokers = queues.stream().map(TopicQueue::broker).distinct().count();
        turn = ThreadLocalRandom.current().nextInt(Math.max(1, all.size()));
    }

    Lane laneOf(Pending message) {
        if (message.orderingKey != null) {
            return all.get(Math.abs(message.orderingKey.hashCode() % all.size()));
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
        failedAtNanos.put(broker, nowNanos);
    }

    void forgive(long nowNanos) {
        failedAtNanos.values().removeIf(failedAt -> nowNanos - failedAt > AVOID_NANOS);
    }

    boolean hasSoundBroker() {
        return failedAtNanos.size() < brokers;
    }
}
