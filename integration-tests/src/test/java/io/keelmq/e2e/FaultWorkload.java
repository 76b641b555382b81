package io.keelmq.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.keelmq.client.Admin;
import io.keelmq.client.KeelException;
import io.keelmq.client.Message;
import io.keelmq.client.Producer;
import io.keelmq.client.PushConsumer;
import io.keelmq.client.QueueProgress;
import io.keelmq.client.ReceivedMessage;
import io.keelmq.client.SendResult;
import io.keelmq.client.StartPosition;
import io.keelmq.client.TopicSpec;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.rocketmq.client.ClientConfig;
import org.apache.rocketmq.client.consumer.DefaultMQPushConsumer;
import org.apache.rocketmq.client.consumer.listener.ConsumeOrderlyStatus;
import org.apache.rocketmq.client.consumer.listener.MessageListenerOrderly;
import org.apache.rocketmq.client.exception.MQClientException;
import org.apache.rocketmq.client.producer.LocalTransactionState;
import org.apache.rocketmq.client.producer.SendStatus;
import org.apache.rocketmq.client.producer.TransactionListener;
import org.apache.rocketmq.client.producer.TransactionMQProducer;
import org.apache.rocketmq.common.consumer.ConsumeFromWhere;
import org.apache.rocketmq.common.message.MessageExt;

/**
 * Keeps a replica set under load during faults, and records what its clients see in a {@link HistoryChecker}.
 *
 * <p>The SDK sends keyed messages and consumes them in order. RocketMQ's client also consumes them, and sends timers
 * and transactions with retries turned off. A {@link LeaseWorkload} runs beside them.
 */
final class FaultWorkload implements AutoCloseable {
    private static final String KEYED = "keyed";
    private static final String LATER = "later";
    private static final String PADDING = " " + "x".repeat(1000);

    private final HistoryChecker history;
    private final Admin admin;
    private final Producer producer;
    private final PushConsumer consumer;
    private final LeaseWorkload workQueue;
    private final TransactionMQProducer official = new TransactionMQProducer("transactions");
    private final DefaultMQPushConsumer officialConsumer = new DefaultMQPushConsumer("officials");
    private final ScheduledExecutorService senders = Executors.newScheduledThreadPool(6);
    private final AtomicLong numbers = new AtomicLong();
    private final AtomicLong acknowledgedNumber = new AtomicLong();
    private final AtomicLong consumedNumber = new AtomicLong();

    @SuppressWarnings("FutureReturnValueIgnored") // they run until the shutdown
    FaultWorkload(String nameServices, HistoryChecker history) throws MQClientException {
        this.history = history;
        admin = Admin.builder(nameServices).build();
        admin.createTopic(TopicSpec.of(KEYED).queues(3));
        admin.createTopic(TopicSpec.of(LATER).queues(2));
        producer = Producer.builder(nameServices).build();
        workQueue = new LeaseWorkload(nameServices, admin, producer, history.leases);
        consumer = PushConsumer.builder(nameServices, "ordered")
                .subscribe(KEYED)
                .startFrom(StartPosition.earliest())
                .ordered()
                .start(message -> {
                    HistoryChecker.Located located = located(message);
                    history.consumed.add(located);
                    consumedNumber.accumulateAndGet(numberOf(located.label()), Math::max);
                });
        for (ClientConfig client : List.of(official, officialConsumer)) {
            client.setNamesrvAddr(nameServices);
            client.setInstanceName(UUID.randomUUID().toString());
            client.setPollNameServerInterval(500);
            client.setHeartbeatBrokerInterval(1000);
            client.setPersistConsumerOffsetInterval(500);
        }
        official.setRetryTimesWhenSendFailed(0);
        official.setTransactionListener(new Decider());
        official.start();
        officialConsumer.setConsumeFromWhere(ConsumeFromWhere.CONSUME_FROM_FIRST_OFFSET);
        officialConsumer.subscribe(KEYED, "*");
        officialConsumer.registerMessageListener((MessageListenerOrderly) (messages, context) -> {
            messages.forEach(message -> history.consumedByRocketMq.add(new HistoryChecker.Located(
                    new String(message.getBody(), UTF_8).replace(PADDING, ""),
                    message.getQueueId(),
                    message.getQueueOffset())));
            return ConsumeOrderlyStatus.SUCCESS;
        });
        officialConsumer.start();
        List.of("a", "b", "c")
                .forEach(key -> senders.scheduleWithFixedDelay(() -> sendKeyed(key), 0, 10, TimeUnit.MILLISECONDS));
        senders.scheduleWithFixedDelay(workQueue::send, 0, 100, TimeUnit.MILLISECONDS);
        senders.scheduleWithFixedDelay(this::sendTimer, 0, 50, TimeUnit.MILLISECONDS);
        senders.scheduleWithFixedDelay(this::sendTransaction, 0, 50, TimeUnit.MILLISECONDS);
    }

    private static final class Decider implements TransactionListener {
        @Override
        public LocalTransactionState executeLocalTransaction(
                org.apache.rocketmq.common.message.Message message, Object argument) {
            return numberOf(new String(message.getBody(), UTF_8)) % 2 == 0
                    ? LocalTransactionState.UNKNOW
                    : decide(message);
        }

        @Override
        public LocalTransactionState checkLocalTransaction(MessageExt message) {
            return decide(message);
        }

        private static LocalTransactionState decide(org.apache.rocketmq.common.message.Message message) {
            return new String(message.getBody(), UTF_8).startsWith("commit")
                    ? LocalTransactionState.COMMIT_MESSAGE
                    : LocalTransactionState.ROLLBACK_MESSAGE;
        }
    }

    private static long numberOf(String label) {
        return Long.parseLong(label.substring(label.indexOf('-') + 1));
    }

    private static HistoryChecker.Located located(ReceivedMessage message) {
        return new HistoryChecker.Located(
                message.bodyText().replace(PADDING, ""), message.queue().index(), message.offset());
    }

    private void sendKeyed(String key) {
        long number = numbers.incrementAndGet();
        try {
            SendResult result = producer.send(Message.builder(KEYED)
                    .orderingKey(key)
                    .body(key + "-" + number + PADDING)
                    .build());
            history.acknowledged.add(new HistoryChecker.Located(
                    key + "-" + number, result.queue().index(), result.offset()));
            acknowledgedNumber.accumulateAndGet(number, Math::max);
        } catch (KeelException noResponse) {
            // The message may or may not have been stored.
        }
    }

    private void sendTimer() {
        String label = "timer-" + numbers.incrementAndGet();
        var message = OfficialClients.message(LATER, label);
        message.setDelayTimeLevel(1);
        expect(label, () -> official.send(message).getSendStatus());
    }

    private void sendTransaction() {
        long number = numbers.incrementAndGet();
        String label = (number % 3 == 0 ? "rollback-" : "commit-") + number;
        expect(
                label,
                () -> official.sendMessageInTransaction(OfficialClients.message(LATER, label), null)
                        .getSendStatus());
    }

    private void expect(String label, Callable<SendStatus> send) {
        HistoryChecker.Deliveries deliveries;
        try {
            deliveries = send.call() == SendStatus.SEND_OK
                    ? HistoryChecker.Deliveries.ONCE
                    : HistoryChecker.Deliveries.AT_MOST_ONCE;
        } catch (Exception noResponse) {
            deliveries = HistoryChecker.Deliveries.AT_MOST_ONCE;
        }
        history.expectedDeliveries.put(
                label, label.startsWith("rollback") ? HistoryChecker.Deliveries.NEVER : deliveries);
    }

    /** Waits until a message that is sent from now on has been acknowledged and consumed. */
    void awaitService() {
        long before = numbers.get();
        await().atMost(ChildProcess.TIMEOUT)
                .pollInterval(Duration.ofMillis(10))
                .until(() -> acknowledgedNumber.get() > before && consumedNumber.get() > before);
    }

    /** Sends that began earlier may still be acknowledged. */
    void assertNothingIsAcknowledgedFor(Duration time) {
        long before = numbers.get();
        await().atMost(ChildProcess.TIMEOUT)
                .failFast("a send was acknowledged", () -> acknowledgedNumber.get() > before)
                .during(time)
                .until(() -> acknowledgedNumber.get() <= before);
    }

    /** Stops once RocketMQ's client has also found the last leader. */
    void stopSending() throws InterruptedException {
        workQueue.beginDraining();
        long before = numbers.get();
        await().atMost(ChildProcess.TIMEOUT)
                .until(() -> Stream.of("timer", "commit")
                        .allMatch(kind -> history.expectedDeliveries.entrySet().stream()
                                .anyMatch(expect -> expect.getKey().startsWith(kind)
                                        && expect.getValue() == HistoryChecker.Deliveries.ONCE
                                        && numberOf(expect.getKey()) > before)));
        senders.shutdown();
        assertThat(senders.awaitTermination(1, TimeUnit.MINUTES)).isTrue();
    }

    void awaitWorkQueueDrained() {
        workQueue.awaitDrained();
    }

    /** Lets the consumers finish, and reads the topics. */
    void readBack() {
        for (String group : List.of("ordered", officialConsumer.getConsumerGroup())) {
            await().atMost(ChildProcess.TIMEOUT)
                    .until(() -> admin.progress(group, KEYED).stream().allMatch(queue -> queue.lag() == 0));
        }
        readAll(KEYED, message -> history.stored.add(located(message)));
        readAll(LeaseWorkload.TOPIC, message -> history.leases.stored.add(message.bodyText()));
        readAll(LATER, message -> history.released.add(message.bodyText()));
    }

    private void readAll(String topic, Consumer<ReceivedMessage> reader) {
        for (QueueProgress queue : admin.progress("ordered", topic)) {
            for (long offset = 0; offset < queue.endOffset(); ) {
                List<ReceivedMessage> some = admin.read(queue.queue(), offset, 1000);
                some.forEach(reader);
                offset = some.get(some.size() - 1).offset() + 1;
            }
        }
    }

    @Override
    public void close() {
        senders.shutdownNow();
        try (admin;
                producer;
                consumer;
                workQueue) {
            official.shutdown();
            officialConsumer.shutdown();
        }
    }
}
