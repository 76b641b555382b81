package io.keelmq.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.rocketmq.client.ClientConfig;
import org.apache.rocketmq.client.consumer.DefaultLitePullConsumer;
import org.apache.rocketmq.client.consumer.DefaultMQPushConsumer;
import org.apache.rocketmq.client.consumer.listener.ConsumeConcurrentlyStatus;
import org.apache.rocketmq.client.consumer.listener.MessageListenerConcurrently;
import org.apache.rocketmq.client.consumer.rebalance.AllocateMessageQueueAveragely;
import org.apache.rocketmq.client.exception.MQClientException;
import org.apache.rocketmq.client.producer.DefaultMQProducer;
import org.apache.rocketmq.client.producer.TransactionListener;
import org.apache.rocketmq.client.producer.TransactionMQProducer;
import org.apache.rocketmq.common.consumer.ConsumeFromWhere;
import org.apache.rocketmq.common.message.Message;
import org.apache.rocketmq.common.message.MessageExt;
import org.apache.rocketmq.remoting.RPCHook;

/** Creates RocketMQ clients, each with its own connections. Uses only the API that 4.9 and 5.x have in common. */
final class OfficialClients implements AutoCloseable {
    private final String nameService;
    private final List<Runnable> shutdowns = new ArrayList<>();

    private final RPCHook signing;
    private final boolean tls;

    OfficialClients(BrokerConfFile node) {
        this(node, null, false);
    }

    OfficialClients(BrokerConfFile node, RPCHook signing, boolean tls) {
        nameService = node.nameService();
        this.signing = signing;
        this.tls = tls;
    }

    static Message message(String topic, String body) {
        return new Message(topic, body.getBytes(UTF_8));
    }

    static List<String> bodies(Collection<MessageExt> messages) {
        return messages.stream()
                .map(message -> new String(message.getBody(), UTF_8))
                .toList();
    }

    static List<String> numbered(String prefix, int count) {
        return IntStream.range(0, count).mapToObj(i -> prefix + i).toList();
    }

    DefaultMQProducer producer() throws MQClientException {
        return producer(producer -> {});
    }

    DefaultMQProducer producer(Consumer<DefaultMQProducer> adjustment) throws MQClientException {
        DefaultMQProducer producer = connected(new DefaultMQProducer("producers", signing));
        producer.setSendMsgTimeout(20_000);
        producer.setRetryTimesWhenSendFailed(0);
        producer.setRetryTimesWhenSendAsyncFailed(0);
        adjustment.accept(producer);
        shutdowns.add(producer::shutdown);
        producer.start();
        return producer;
    }

    TransactionMQProducer transactionProducer(TransactionListener listener) throws MQClientException {
        TransactionMQProducer producer = connected(new TransactionMQProducer("transactions", signing));
        producer.setTransactionListener(listener);
        shutdowns.add(producer::shutdown);
        producer.start();
        return producer;
    }

    /** Not yet started. */
    DefaultMQPushConsumer pushConsumer(String group, String topic, String tags) throws MQClientException {
        DefaultMQPushConsumer consumer =
                connected(new DefaultMQPushConsumer(group, signing, new AllocateMessageQueueAveragely()));
        consumer.setConsumeFromWhere(ConsumeFromWhere.CONSUME_FROM_FIRST_OFFSET);
        consumer.setConsumeThreadMin(2);
        consumer.setAwaitTerminationMillisWhenShutdown(10_000);
        consumer.subscribe(topic, tags);
        shutdowns.add(consumer::shutdown);
        return consumer;
    }

    /** Starts the consumer; the list grows as messages arrive. */
    static List<MessageExt> collect(DefaultMQPushConsumer consumer) throws MQClientException {
        List<MessageExt> received = new CopyOnWriteArrayList<>();
        consumer.registerMessageListener((MessageListenerConcurrently) (messages, context) -> {
            received.addAll(messages);
            return ConsumeConcurrentlyStatus.CONSUME_SUCCESS;
        });
        consumer.start();
        return received;
    }

    /**
     * A new group's client asks for the retry topic's route before its heartbeat has created that topic, and again only
     * after 30 s.
     */
    @SuppressWarnings("deprecation") // 4.9 has no other way to the rebalancing thread
    static void subscribeToRetryQueue(DefaultMQPushConsumer consumer) {
        await().atMost(ChildProcess.TIMEOUT)
                .ignoreExceptions()
                .until(
                        () -> consumer.fetchSubscribeMessageQueues("%RETRY%" + consumer.getConsumerGroup()),
                        queues -> !queues.isEmpty());
        consumer.getDefaultMQPushConsumerImpl().getmQClientFactory().rebalanceImmediately();
    }

    /** By reflection, as {@code MessageModel} is in another package in 5.x. */
    static DefaultMQPushConsumer broadcasting(DefaultMQPushConsumer consumer) throws ReflectiveOperationException {
        Class<?> model =
                DefaultMQPushConsumer.class.getMethod("getMessageModel").getReturnType();
        Method setter = DefaultMQPushConsumer.class.getMethod("setMessageModel", model);
        setter.invoke(consumer, model.getField("BROADCASTING").get(null));
        return consumer;
    }

    DefaultLitePullConsumer pullConsumer(String group) throws MQClientException {
        DefaultLitePullConsumer consumer = connected(new DefaultLitePullConsumer(group, signing));
        consumer.setConsumeFromWhere(ConsumeFromWhere.CONSUME_FROM_FIRST_OFFSET);
        consumer.setAutoCommit(false);
        shutdowns.add(consumer::shutdown);
        consumer.start();
        return consumer;
    }

    private <T extends ClientConfig> T connected(T client) {
        client.setNamesrvAddr(nameService);
        client.setUseTLS(tls);
        client.setInstanceName(UUID.randomUUID().toString());
        return client;
    }

    /** Shuts the clients down in parallel, because each takes a second or more. */
    @Override
    public void close() {
        CompletableFuture.allOf(shutdowns.stream()
                        .map(shutdown -> CompletableFuture.runAsync(shutdown, task -> new Thread(task).start()))
                        .toArray(CompletableFuture<?>[]::new))
                .join();
    }
}
