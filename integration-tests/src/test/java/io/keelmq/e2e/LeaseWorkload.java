package io.keelmq.e2e;

import static org.awaitility.Awaitility.await;

import com.alibaba.fastjson2.JSON;
import io.keelmq.client.Admin;
import io.keelmq.client.KeelException;
import io.keelmq.client.Message;
import io.keelmq.client.PopConsumer;
import io.keelmq.client.PoppedMessage;
import io.keelmq.client.Producer;
import io.keelmq.client.TopicSpec;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;

/**
 * Runs a work queue during faults, and records its leases in a {@link LeaseChecker}. Two POP consumers acknowledge
 * messages at once, later or after an extension, or let their leases expire.
 */
@SuppressWarnings("FutureReturnValueIgnored") // the checker finds what a task has left undone
final class LeaseWorkload implements AutoCloseable {
    static final String TOPIC = "work";
    private static final String GROUP = "workers";
    /** Longer than a failover, so that leases outlast one. */
    private static final Duration INVISIBLE = Duration.ofSeconds(4);

    private final LeaseChecker history;
    private final Admin admin;
    private final Producer producer;
    private final List<PopConsumer> consumers;
    private final ScheduledExecutorService threads = Executors.newScheduledThreadPool(6);
    private final AtomicLong numbers = new AtomicLong();
    private volatile boolean draining;

    LeaseWorkload(String nameServices, Admin admin, Producer producer, LeaseChecker history) {
        this.history = history;
        this.admin = admin;
        this.producer = producer;
        admin.createTopic(TopicSpec.of(TOPIC).queues(2).attribute(TopicSpec.DEDUP_WINDOW_SECONDS, "600"));
        consumers = Stream.generate(
                        () -> PopConsumer.builder(nameServices, GROUP, TOPIC).start())
                .limit(2)
                .toList();
        consumers.forEach(
                consumer -> threads.scheduleWithFixedDelay(() -> pop(consumer), 0, 100, TimeUnit.MILLISECONDS));
    }

    /** Sends a few messages together, so that pops and acknowledgements come in batches. */
    void send() {
        Stream.generate(() -> "work-" + numbers.incrementAndGet())
                .limit(6)
                .map(label -> producer.sendAsync(
                                Message.builder(TOPIC).body(label).build())
                        .thenRun(() -> history.sent.add(label))
                        .exceptionally(mayOrMayNotBeStored -> null))
                .toList()
                .forEach(CompletableFuture::join);
    }

    private void pop(PopConsumer consumer) {
        long holdsUntilMillis = System.currentTimeMillis() + INVISIBLE.toMillis();
        try {
            for (PoppedMessage message : consumer.receive(32, INVISIBLE, Duration.ofMillis(100))) {
                process(
                        message,
                        history.onReceived(message.message().bodyText(), System.currentTimeMillis(), holdsUntilMillis));
            }
        } catch (KeelException noResponse) {
            // Messages may have been leased all the same. They must come again.
        }
    }

    private void process(PoppedMessage message, LeaseChecker.Lease lease) {
        ThreadLocalRandom random = ThreadLocalRandom.current();
        // A message that expired too often would become a dead letter.
        int choice = draining || message.message().attempt() > 2 ? 0 : random.nextInt(10);
        switch (choice) {
            case 0, 1, 2, 3 -> ack(message, lease);
            case 4, 5, 6 -> later(random.nextLong(INVISIBLE.toMillis()), () -> ack(message, lease));
            case 7 -> later(random.nextLong(INVISIBLE.toMillis() / 2), () -> extend(message, lease));
            default -> {} // the lease expires
        }
    }

    private void extend(PoppedMessage message, LeaseChecker.Lease lease) {
        long askedMillis = System.currentTimeMillis();
        try {
            message.extend(INVISIBLE);
        } catch (KeelException failed) {
            return; // the handle may have changed, so the message is left to come again
        }
        lease.onExtended(askedMillis + INVISIBLE.toMillis());
        if (draining || ThreadLocalRandom.current().nextBoolean()) {
            later(draining ? 0 : ThreadLocalRandom.current().nextLong(INVISIBLE.toMillis()), () -> ack(message, lease));
        }
    }

    /** Tries until the lease may have ended, so also with the next leader. */
    private void ack(PoppedMessage message, LeaseChecker.Lease lease) {
        if (lease.holdsAt(System.currentTimeMillis())) {
            lease.onAckSent();
            message.ackAsync().whenComplete((done, failure) -> {
                if (failure == null) {
                    lease.onAckSucceeded(System.currentTimeMillis());
                } else {
                    later(200, () -> ack(message, lease));
                }
            });
        }
    }

    private void later(long millis, Runnable task) {
        threads.schedule(task, millis, TimeUnit.MILLISECONDS);
    }

    /** Makes the consumers acknowledge every further message at once. */
    void beginDraining() {
        draining = true;
    }

    /** Waits until the group has no unread message, retry or lease, so that nothing can come back later. */
    void awaitDrained() {
        await().atMost(ChildProcess.TIMEOUT)
                .ignoreException(KeelException.class)
                .until(() -> {
                    String group = admin.callOperation(admin.brokers().get(0), "group", Map.of("name", GROUP));
                    return JSON.parseObject(group).getLong("lag") == 0;
                });
    }

    @Override
    public void close() {
        threads.shutdownNow();
        consumers.forEach(PopConsumer::close);
    }
}
