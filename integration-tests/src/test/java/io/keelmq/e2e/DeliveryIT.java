package io.keelmq.e2e;

import static io.keelmq.e2e.OfficialClients.bodies;
import static io.keelmq.e2e.OfficialClients.collect;
import static io.keelmq.e2e.OfficialClients.message;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import org.apache.rocketmq.client.consumer.DefaultMQPushConsumer;
import org.apache.rocketmq.client.consumer.MessageSelector;
import org.apache.rocketmq.client.consumer.listener.ConsumeConcurrentlyStatus;
import org.apache.rocketmq.client.consumer.listener.ConsumeOrderlyStatus;
import org.apache.rocketmq.client.consumer.listener.MessageListenerConcurrently;
import org.apache.rocketmq.client.consumer.listener.MessageListenerOrderly;
import org.apache.rocketmq.client.producer.DefaultMQProducer;
import org.apache.rocketmq.client.producer.LocalTransactionState;
import org.apache.rocketmq.client.producer.RequestCallback;
import org.apache.rocketmq.client.producer.TransactionListener;
import org.apache.rocketmq.client.producer.TransactionMQProducer;
import org.apache.rocketmq.client.utils.MessageUtil;
import org.apache.rocketmq.common.message.Message;
import org.apache.rocketmq.common.message.MessageExt;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tests retries, delays, transactions, SQL filters and replies with RocketMQ's client against a broker process. */
class DeliveryIT {
    private static final Duration TIMEOUT = Duration.ofSeconds(60);

    private static Installation installation;
    private static BrokerConfFile node;
    private static ChildProcess broker;

    private OfficialClients clients;
    private DefaultMQProducer producer;

    @BeforeAll
    static void startBroker(@TempDir Path folder) throws Exception {
        installation = Installation.linked(folder);
        node = BrokerConfFile.in(
                folder, "messageDelayLevel=1s", "transactionTimeOut=500", "transactionCheckInterval=500");
        broker = installation.start(node);
    }

    @AfterAll
    static void stopBroker() throws IOException {
        installation.close();
        assertThat(broker.output()).doesNotContain(" ERROR ");
    }

    @BeforeEach
    void connect() throws Exception {
        clients = new OfficialClients(node);
        producer = clients.producer();
    }

    @AfterEach
    void disconnect() {
        clients.close();
    }

    private List<MessageExt> awaitDeadLetter(String group, String key) {
        return await().atMost(TIMEOUT)
                .ignoreExceptions()
                .until(
                        () -> producer.queryMessage("%DLQ%" + group, key, 8, 0, Long.MAX_VALUE)
                                .getMessageList(),
                        found -> !found.isEmpty());
    }

    @Test
    void aDelayedMessageThatKeepsFailingEndsAmongTheDeadLetters() throws Exception {
        Message poison = message("retried", "poison");
        poison.setKeys("poison");
        poison.setDelayTimeLevel(1);
        producer.send(poison);
        List<String> attempts = new CopyOnWriteArrayList<>();
        DefaultMQPushConsumer consumer = clients.pushConsumer("retrying", "retried", "*");
        consumer.setMaxReconsumeTimes(2);
        consumer.registerMessageListener((MessageListenerConcurrently) (messages, context) -> {
            messages.forEach(one -> attempts.add(one.getTopic() + " " + one.getReconsumeTimes()));
            return ConsumeConcurrentlyStatus.RECONSUME_LATER;
        });
        consumer.start();
        OfficialClients.subscribeToRetryQueue(consumer);

        assertThat(bodies(awaitDeadLetter("retrying", "poison"))).containsExactly("poison");
        assertThat(attempts).containsExactly("retried 0", "retried 1", "retried 2");
    }

    @Test
    void anOrderlyConsumerGivesUpIntoTheDeadLetters() throws Exception {
        Message poison = message("ordered", "poison");
        poison.setKeys("poison");
        producer.send(poison);
        DefaultMQPushConsumer consumer = clients.pushConsumer("orderly", "ordered", "*");
        consumer.setMaxReconsumeTimes(1);
        consumer.setSuspendCurrentQueueTimeMillis(50);
        consumer.registerMessageListener(
                (MessageListenerOrderly) (messages, context) -> ConsumeOrderlyStatus.SUSPEND_CURRENT_QUEUE_A_MOMENT);
        consumer.start();

        assertThat(bodies(awaitDeadLetter("orderly", "poison"))).containsExactly("poison");
    }

    @Test
    void transactionsAreDecidedAtOnceOrWhenAskedAndFilteredBySql() throws Exception {
        producer.send(message("ledger", "creates the topic"));
        DefaultMQPushConsumer consumer = clients.pushConsumer("ledgers", "ledger", "*");
        consumer.subscribe("ledger", MessageSelector.bySql("amount BETWEEN 1 AND 100"));
        List<MessageExt> received = collect(consumer);
        TransactionMQProducer transactions = clients.transactionProducer(new TransactionListener() {
            @Override
            public LocalTransactionState executeLocalTransaction(Message message, Object outcome) {
                return (LocalTransactionState) outcome;
            }

            @Override
            public LocalTransactionState checkLocalTransaction(MessageExt message) {
                return LocalTransactionState.COMMIT_MESSAGE;
            }
        });

        for (LocalTransactionState outcome : LocalTransactionState.values()) {
            Message message = message("ledger", outcome.name());
            message.putUserProperty("amount", "42");
            transactions.sendMessageInTransaction(message, outcome);
        }

        await().atMost(TIMEOUT)
                .untilAsserted(
                        () -> assertThat(bodies(received)).containsExactlyInAnyOrder("COMMIT_MESSAGE", "UNKNOW"));
    }

    @Test
    void aRequestGetsItsReply() throws Exception {
        producer.send(message("quotes", "creates the topic"));
        DefaultMQPushConsumer responder = clients.pushConsumer("pricing", "quotes", "ask");
        responder.registerMessageListener((MessageListenerConcurrently) (messages, context) -> {
            assertThat(catchThrowable(
                            () -> producer.send(MessageUtil.createReplyMessage(messages.get(0), "42".getBytes(UTF_8)))))
                    .isNull();
            return ConsumeConcurrentlyStatus.CONSUME_SUCCESS;
        });
        responder.start();

        // The blocking forms of client 5.3.2 stop waiting as soon as the request is stored, with any broker.
        CompletableFuture<Message> reply = new CompletableFuture<>();
        RequestCallback callback = new RequestCallback() {
            @Override
            public void onSuccess(Message message) {
                reply.complete(message);
            }

            @Override
            public void onException(Throwable cause) {
                reply.completeExceptionally(cause);
            }
        };
        clients.producer()
                .request(
                        new Message("quotes", "ask", new byte[1]),
                        (queues, message, unused) -> queues.get(0),
                        null,
                        callback,
                        TIMEOUT.toMillis());

        assertThat(reply.get(TIMEOUT.toSeconds(), TimeUnit.SECONDS).getBody())
                .asString(UTF_8)
                .isEqualTo("42");
    }
}
