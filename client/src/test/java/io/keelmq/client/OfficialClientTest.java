package io.keelmq.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.rocketmq.client.consumer.DefaultMQPushConsumer;
import org.apache.rocketmq.client.consumer.listener.ConsumeConcurrentlyStatus;
import org.apache.rocketmq.client.consumer.listener.ConsumeOrderlyStatus;
import org.apache.rocketmq.client.consumer.listener.MessageListenerConcurrently;
import org.apache.rocketmq.client.consumer.listener.MessageListenerOrderly;
import org.apache.rocketmq.client.producer.DefaultMQProducer;
import org.apache.rocketmq.client.producer.selector.SelectMessageQueueByHash;
import org.apache.rocketmq.client.utils.MessageUtil;
import org.apache.rocketmq.common.consumer.ConsumeFromWhere;
import org.apache.rocketmq.common.message.MessageExt;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Tests that the SDK and RocketMQ's client interoperate, as producers and consumers and within one group. */
@Tag("any-broker")
class OfficialClientTest extends SdkFixture {
    private static final String LARGE = "compressible ".repeat(1000);

    private final Collection<String> theirs = new ConcurrentLinkedQueue<>();

    private DefaultMQProducer officialProducer() throws Exception {
        DefaultMQProducer producer = new DefaultMQProducer("official-" + group);
        producer.setNamesrvAddr(nameService());
        producer.setInstanceName(UUID.randomUUID().toString());
        producer.setSendMsgTimeout(30_000);
        open(producer::shutdown);
        producer.start();
        return producer;
    }

    private DefaultMQPushConsumer officialConsumer() throws Exception {
        DefaultMQPushConsumer consumer = new DefaultMQPushConsumer(group);
        consumer.setNamesrvAddr(nameService());
        consumer.setInstanceName(UUID.randomUUID().toString());
        consumer.setConsumeFromWhere(ConsumeFromWhere.CONSUME_FROM_FIRST_OFFSET);
        consumer.setConsumeThreadMin(2);
        consumer.subscribe(topic, "*");
        open(consumer::shutdown);
        return consumer;
    }

    private DefaultMQPushConsumer startOfficial(Consumer<MessageExt> handler) throws Exception {
        DefaultMQPushConsumer consumer = officialConsumer();
        consumer.registerMessageListener((MessageListenerConcurrently) (messages, context) -> {
            messages.forEach(handler);
            return ConsumeConcurrentlyStatus.CONSUME_SUCCESS;
        });
        consumer.start();
        return consumer;
    }

    private org.apache.rocketmq.common.message.Message official(String body) {
        return new org.apache.rocketmq.common.message.Message(topic, "paid", "k1 k2", body.getBytes(UTF_8));
    }

    private static String text(MessageExt message) {
        return new String(message.getBody(), UTF_8);
    }

    @Test
    void rocketMqsConsumerReadsTheSdksMessagesInEveryCompression() throws Exception {
        createTopic(1);
        Map<String, String> bodyById = new HashMap<>();
        for (Compression kind : Compression.values()) {
            Producer producer =
                    open(Producer.builder(nameService()).compression(kind, 100).build());
            Stream.of("short", LARGE, LARGE + 1, LARGE + 2)
                    .collect(Collectors.toMap(
                            body -> body,
                            body -> producer.sendAsync(Message.builder(topic)
                                    .body(body)
                                    .tag("paid")
                                    .key("k")
                                    .property("a", "b")
                                    .build())))
                    .forEach((body, sent) -> bodyById.put(sent.join().id(), body));
        }
        Map<String, MessageExt> received = new ConcurrentHashMap<>();

        startOfficial(message -> received.put(message.getMsgId(), message));

        eventually().until(() -> received.keySet().equals(bodyById.keySet()));
        received.forEach((id, message) -> assertThat(
                        List.of(text(message), message.getTags(), message.getKeys(), message.getUserProperty("a")))
                .isEqualTo(List.of(bodyById.get(id), "paid", "k", "b")));
        assertThat(received.values())
                .filteredOn(message -> message.getStoreSize() > LARGE.length())
                .hasSize(3);
        assertThat(stored()).allMatch(message -> message.bodyText().equals(bodyById.get(message.id())));
    }

    @Test
    void theSdkReadsRocketMqsMessagesAndPicksTheSameQueueForAKey() throws Exception {
        createTopic(5);
        DefaultMQProducer producer = officialProducer();
        String id = producer.send(official(LARGE)).getMsgId();
        producer.send(List.of(official("a"), official("b")));
        List<String> keys = List.of("one", "polygenelubricants", "customer-1042");
        for (String key : keys) {
            assertThat(producer.send(official(key), new SelectMessageQueueByHash(), key)
                            .getMessageQueue()
                            .getQueueId())
                    .isEqualTo(producer()
                            .send(Message.builder(topic)
                                    .body("ours")
                                    .tag("other")
                                    .orderingKey(key)
                                    .build())
                            .queue()
                            .index());
        }

        Collection<ReceivedMessage> received =
                collect(PushConsumer.builder(nameService(), group).subscribe(topic, Filter.tags("paid")));

        awaitBodies(
                received,
                Stream.concat(keys.stream(), Stream.of(LARGE, "a", "b")).toList());
        assertThat(received)
                .allMatch(message -> message.keys().equals(List.of("k1", "k2"))
                        && message.properties().isEmpty())
                .anyMatch(message -> message.id().equals(id));
    }

    @Test
    void bothShareAGroup() throws Exception {
        createTopic(8);
        Collection<ReceivedMessage> ours = new ConcurrentLinkedQueue<>();
        PushConsumer consumer = open(push().start(ours::add));
        startOfficial(message -> theirs.add(text(message)));
        assertShared(consumer, ours);
    }

    @Test
    void bothShareAnOrderedGroup() throws Exception {
        createTopic(8);
        Collection<ReceivedMessage> ours = new ConcurrentLinkedQueue<>();
        DefaultMQPushConsumer official = officialConsumer();
        official.registerMessageListener((MessageListenerOrderly) (messages, context) -> {
            messages.forEach(message -> theirs.add(text(message)));
            return ConsumeOrderlyStatus.SUCCESS;
        });
        official.start();
        assertShared(open(push().ordered().start(ours::add)), ours);
        assertKeysInOrder(theirs);
    }

    /**
     * Checks that each consumer takes half, and that RocketMQ's continues from the SDK's commits after that one leaves.
     */
    private void assertShared(PushConsumer consumer, Collection<ReceivedMessage> ours) {
        eventually()
                .until(() -> consumer.assignment().stream()
                                .filter(queue -> queue.topic().equals(topic))
                                .count()
                        == 4);
        sendAll(numbers(0, 400));
        eventually().until(() -> ours.size() + theirs.size() >= 400);
        assertThat(ours).hasSize(200);

        consumer.close();
        sendAll(numbers(400, 480));

        eventually().until(() -> ours.size() + theirs.size() >= 480);
        assertSame(Stream.concat(bodies(ours).stream(), theirs.stream()).toList(), numbers(0, 480));
    }

    @Test
    void rocketMqsConsumerRepliesToTheSdksRequest() throws Exception {
        createTopic(1);
        DefaultMQProducer replier = officialProducer();
        startOfficial(request -> assertThatCode(
                        () -> replier.send(MessageUtil.createReplyMessage(request, "pong".getBytes(UTF_8))))
                .doesNotThrowAnyException());

        assertThat(producer().request(Message.of(topic, "ping"), TIMEOUT).join().bodyText())
                .isEqualTo("pong");
    }

    @Test
    void theSdksConsumerRepliesToRocketMqsRequest() throws Exception {
        createTopic(1);
        Producer replier = producer();
        open(push().start(request -> replier.reply(request, "pong".getBytes(UTF_8))));

        assertThat(officialProducer()
                        .request(official("ping"), TIMEOUT.toMillis())
                        .getBody())
                .asString(UTF_8)
                .isEqualTo("pong");
    }
}
