package io.keelmq.e2e;

import static io.keelmq.e2e.ChildProcess.TIMEOUT;
import static io.keelmq.e2e.OfficialClients.bodies;
import static io.keelmq.e2e.OfficialClients.broadcasting;
import static io.keelmq.e2e.OfficialClients.collect;
import static io.keelmq.e2e.OfficialClients.message;
import static io.keelmq.e2e.OfficialClients.numbered;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.rocketmq.client.consumer.DefaultLitePullConsumer;
import org.apache.rocketmq.client.consumer.DefaultMQPushConsumer;
import org.apache.rocketmq.client.consumer.listener.ConsumeOrderlyStatus;
import org.apache.rocketmq.client.consumer.listener.MessageListenerOrderly;
import org.apache.rocketmq.client.exception.MQBrokerException;
import org.apache.rocketmq.client.producer.DefaultMQProducer;
import org.apache.rocketmq.client.producer.SendCallback;
import org.apache.rocketmq.client.producer.SendResult;
import org.apache.rocketmq.client.producer.SendStatus;
import org.apache.rocketmq.common.message.Message;
import org.apache.rocketmq.common.message.MessageExt;
import org.apache.rocketmq.common.message.MessageQueue;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tests sending, consuming and lookups with RocketMQ's client against a broker from the release archive. */
class MessagingIT {
    private static Installation installation;
    private static BrokerConfFile node;
    private static ChildProcess broker;

    private OfficialClients clients;
    private DefaultMQProducer producer;

    @BeforeAll
    static void startBroker(@TempDir Path folder) throws Exception {
        installation = Installation.release(folder);
        node = BrokerConfFile.in(folder, "maxMessageSize=64K");
        broker = installation.start(node);
    }

    @AfterAll
    static void stopBroker() throws IOException {
        installation.close();
        assertThat(broker.output()).doesNotContain("WARNING", " ERROR ");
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

    private static void awaitBodies(List<MessageExt> received, List<String> expected) {
        await().atMost(TIMEOUT)
                .untilAsserted(() -> assertThat(bodies(received)).containsExactlyInAnyOrderElementsOf(expected));
    }

    @Test
    void everyKindOfSendIsConsumed() throws Exception {
        SendResult sync = producer.send(message("kinds", "sync"));
        CompletableFuture<SendResult> async = new CompletableFuture<>();
        producer.send(message("kinds", "async"), new SendCallback() {
            @Override
            public void onSuccess(SendResult result) {
                async.complete(result);
            }

            @Override
            public void onException(Throwable failure) {
                async.completeExceptionally(failure);
            }
        });
        producer.sendOneway(message("kinds", "one-way"));
        SendResult batch = producer.send(List.of(message("kinds", "batch0"), message("kinds", "batch1")));
        SendResult vip =
                clients.producer(other -> other.setVipChannelEnabled(true)).send(message("kinds", "vip"));

        assertThat(List.of(sync, async.get(), batch, vip))
                .extracting(SendResult::getSendStatus)
                .containsOnly(SendStatus.SEND_OK);
        awaitBodies(
                collect(clients.pushConsumer("kinds", "kinds", "*")),
                List.of("sync", "async", "one-way", "batch0", "batch1", "vip"));
    }

    @Test
    void aMessageArrivesAsItWasSent() throws Exception {
        String compressible = "消息 ".repeat(20_000);
        Message sent = new Message("whole", "tag", "key1 key2", compressible.getBytes(UTF_8));
        sent.putUserProperty("名", "value");
        SendResult result = producer.send(sent);

        List<MessageExt> received = collect(clients.pushConsumer("whole", "whole", "*"));

        awaitBodies(received, List.of(compressible));
        MessageExt message = received.get(0);
        assertThat(List.of(message.getMsgId(), message.getTags(), message.getKeys(), message.getUserProperty("名")))
                .containsExactly(result.getMsgId(), "tag", "key1 key2", "value");
    }

    @Test
    void aWaitingConsumerGetsItsTagsOnly() throws Exception {
        MessageQueue queue = producer.send(new Message("tags", "a", "before".getBytes(UTF_8)))
                .getMessageQueue();
        List<MessageExt> received = collect(clients.pushConsumer("tags", "tags", "a || c"));
        awaitBodies(received, List.of("before"));

        for (String tag : List.of("a", "b", "c")) {
            producer.send(new Message("tags", tag, tag.getBytes(UTF_8)), queue);
        }

        awaitBodies(received, List.of("before", "a", "c"));
    }

    @Test
    void aPullConsumerReadsAQueueInOrder() throws Exception {
        MessageQueue queue = producer.send(message("pull", "m0")).getMessageQueue();
        for (String body : numbered("m", 50).subList(1, 50)) {
            producer.send(message("pull", body), queue);
        }
        DefaultLitePullConsumer consumer = clients.pullConsumer("pull");
        consumer.assign(List.of(queue));
        List<MessageExt> received = new ArrayList<>();

        await().atMost(TIMEOUT).pollInterval(Duration.ofMillis(1)).until(() -> {
            received.addAll(consumer.poll(100));
            return received.size() >= 50;
        });

        assertThat(bodies(received)).isEqualTo(numbered("m", 50));
        assertThat(consumer.offsetForTimestamp(queue, 0L)).isZero();
        long lastStored = received.get(49).getStoreTimestamp();
        assertThat(consumer.offsetForTimestamp(queue, lastStored))
                .isEqualTo(received.stream()
                        .filter(message -> message.getStoreTimestamp() == lastStored)
                        .findFirst()
                        .orElseThrow()
                        .getQueueOffset());
    }

    @Test
    void anOrderlyConsumerKeepsTheOrderOfEachKey() throws Exception {
        for (int i = 0; i < 30; i++) {
            for (int key = 0; key < 3; key++) {
                producer.send(
                        message("ordered", key + ":" + i), (queues, message, of) -> queues.get((Integer) of), key);
            }
        }
        List<MessageExt> received = new CopyOnWriteArrayList<>();
        DefaultMQPushConsumer consumer = clients.pushConsumer("ordered", "ordered", "*");
        consumer.registerMessageListener((MessageListenerOrderly) (messages, context) -> {
            received.addAll(messages);
            return ConsumeOrderlyStatus.SUCCESS;
        });
        consumer.start();

        await().atMost(TIMEOUT).until(() -> received.size() >= 90);
        for (String key : List.of("0:", "1:", "2:")) {
            assertThat(bodies(received))
                    .filteredOn(body -> body.startsWith(key))
                    .isEqualTo(numbered(key, 30));
        }
    }

    @Test
    void aBroadcastReachesEveryMember() throws Exception {
        for (String body : numbered("m", 8)) {
            producer.send(message("broadcast", body));
        }

        List<MessageExt> first = collect(broadcasting(clients.pushConsumer("broadcast", "broadcast", "*")));
        List<MessageExt> second = collect(broadcasting(clients.pushConsumer("broadcast", "broadcast", "*")));

        awaitBodies(first, numbered("m", 8));
        awaitBodies(second, numbered("m", 8));
    }

    @Test
    void theMembersOfAGroupShareItsQueues() throws Exception {
        producer.send(message("shared", "first"));
        List<MessageExt> first = collect(clients.pushConsumer("shared", "shared", "*"));
        List<MessageExt> second = collect(clients.pushConsumer("shared", "shared", "*"));

        // Until the first member has heard of the second, both may get a message.
        AtomicInteger rounds = new AtomicInteger();
        await().atMost(TIMEOUT).untilAsserted(() -> {
            List<String> round = numbered("round" + rounds.incrementAndGet() + "-", 4);
            for (int i = 0; i < round.size(); i++) {
                producer.send(message("shared", round.get(i)), (queues, message, at) -> queues.get((Integer) at), i);
            }
            await().atMost(TIMEOUT)
                    .until(() -> round.stream()
                            .allMatch(body -> bodies(first).contains(body)
                                    || bodies(second).contains(body)));
            assertThat(bodies(first)).filteredOn(round::contains).hasSize(2);
            assertThat(bodies(second)).filteredOn(round::contains).hasSize(2);
        });
    }

    @Test
    @SuppressWarnings("deprecation") // a producer is the one client that can look up in both 4.9 and 5.x
    void aMessageIsFoundByKeyAndById() throws Exception {
        producer.send(new Message("lookup", "", "other", "other".getBytes(UTF_8)));
        SendResult sent = producer.send(new Message("lookup", "", "order-1", "wanted".getBytes(UTF_8)));

        await().atMost(TIMEOUT)
                .ignoreExceptions()
                .untilAsserted(() -> assertThat(bodies(producer.queryMessage("lookup", "order-1", 10, 0, Long.MAX_VALUE)
                                .getMessageList()))
                        .containsExactly("wanted"));
        assertThat(producer.viewMessage("lookup", sent.getOffsetMsgId()).getBody())
                .asString(UTF_8)
                .isEqualTo("wanted");
    }

    @Test
    void aBodyOverTheLimitIsRefusedAndTheNextIsStored() throws Exception {
        SendResult before = producer.send(message("limit", "before"));
        byte[] incompressible = new byte[70_000];
        new Random(1).nextBytes(incompressible);

        assertThatThrownBy(() -> producer.send(new Message("limit", incompressible), before.getMessageQueue()))
                .isInstanceOfSatisfying(
                        MQBrokerException.class,
                        refusal -> assertThat(refusal.getResponseCode()).isEqualTo(13));
        assertThat(producer.send(message("limit", "after"), before.getMessageQueue())
                        .getQueueOffset())
                .isEqualTo(1);
    }
}
