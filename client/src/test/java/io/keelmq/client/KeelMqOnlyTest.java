package io.keelmq.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keelmq.broker.EmbeddedBroker;
import io.keelmq.client.internal.ScriptedServer;
import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.body.BrokerData;
import io.keelmq.protocol.internal.body.ClusterInfo;
import io.keelmq.protocol.internal.body.TopicRoute;
import io.keelmq.protocol.internal.frame.Frame;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tests the features that need KeelMQ, or a broker with special settings. */
class KeelMqOnlyTest extends SdkFixture {
    @TempDir
    Path folder;

    @Test
    void aResultSaysWhenTheMessageIsOnDisk() {
        admin().createTopic(TopicSpec.of(topic).attribute("flush.disk.type", "SYNC_FLUSH"));
        assertThat(sendAll(numbers(0, 100))).allMatch(SendResult::isOnDisk);

        admin().updateTopic(TopicSpec.of(topic).attribute("dedup.window.seconds", "60"));
        assertThat(sendAll(numbers(0, 100))).allMatch(SendResult::isOnDisk);

        admin().updateTopic(TopicSpec.of(topic).attribute("flush.disk.type", ""));
        assertThat(sendAll(numbers(0, 100))).noneMatch(SendResult::isOnDisk);
    }

    @Test
    void withDeduplicationLostResponsesStoreNothingTwice() throws IOException {
        admin().createTopic(TopicSpec.of(topic).queues(2).attribute("dedup.window.seconds", "600"));
        FaultyProxy proxy = open(new FaultyProxy(nameService()));
        AtomicInteger batches = new AtomicInteger();
        proxy.dropResponse = request -> request.code() == RequestCode.SEND_BATCH && batches.incrementAndGet() % 4 == 1;
        Producer producer =
                open(Producer.builder(proxy.nameService()).bufferBytes(64 << 10).build());

        List<SendResult> results = awaitReadable(numbers(0, 1000).stream()
                .map(number -> producer.sendAsync(Message.of(topic, number)))
                .toList());

        assertSame(bodies(stored()), numbers(0, 1000));
        assertThat(stored())
                .allMatch(message ->
                        results.get(Integer.parseInt(message.bodyText())).offset() == message.offset());
    }

    @Test
    void aBatchWithAResentMessageReportsEachOffset() {
        admin().createTopic(TopicSpec.of(topic).queues(2).attribute("dedup.window.seconds", "600"));
        Function<String, Message> withId =
                number -> Message.builder(topic).body(number).id("id-" + number).build();
        producer().send(withId.apply("50"));

        List<SendResult> results = awaitReadable(numbers(0, 100).stream()
                .map(withId)
                .map(open(Producer.builder(nameService()).build())::sendAsync)
                .toList());

        assertThat(stored()).hasSize(100).allSatisfy(message -> {
            SendResult sent = results.get(Integer.parseInt(message.bodyText()));
            assertThat(List.of(sent.queue(), sent.offset())).isEqualTo(List.of(message.queue(), message.offset()));
        });
    }

    @Test
    void aResetReachesAConsumerWhoseBufferIsFull() {
        QueueId queue = createTopic(1).get(0);
        sendAll(numbers(0, 3000));
        AtomicInteger failures = new AtomicInteger();
        Collection<String> handled = new ConcurrentLinkedQueue<>();
        open(push().ordered().maxPrefetch(100, 1 << 20).start(message -> {
            if (message.offset() == 0) {
                failures.incrementAndGet();
                throw new IllegalStateException("poison");
            }
            handled.add(message.bodyText());
        }));
        eventually().until(() -> failures.get() > 1);

        admin().resetOffset(group, queue, 2990);
        eventually().until(() -> handled.size() == 10 && lag() == 0);
    }

    @Test
    void oneWayMessagesArriveWhereBatchesWouldBeTooLarge() {
        ownBroker(folder, "maxMessageSize=4096");
        createTopic(1);
        for (int i = 0; i < 500; i++) {
            producer().sendOneWay(Message.of(topic, "x".repeat(1024)));
        }
        assertThat(awaitStored(500)).hasSize(500);
    }

    @Test
    void anExpiredMessageIsNotDelivered() {
        createTopic(1);
        producer()
                .send(Message.builder(topic)
                        .body("stale")
                        .timeToLive(Duration.ofMillis(1))
                        .build());
        eventually().until(() -> stored().isEmpty());
        producer().send(Message.builder(topic).body("fresh").timeToLive(TIMEOUT).build());

        awaitBodies(collect(push()), List.of("fresh"));
    }

    @Test
    void theQueuesOfAMemberThatHasCrashedAreTakenAtOnce() throws IOException {
        createTopic(4);
        FaultyProxy proxy = new FaultyProxy(nameService());
        open(PushConsumer.builder(proxy.nameService(), group).subscribe(topic).start(message -> {}));
        PushConsumer first = open(push().drainTimeout(Duration.ofDays(1)).start(message -> {}));
        PushConsumer second = open(push().drainTimeout(Duration.ofDays(1)).start(message -> {}));
        eventually()
                .until(() ->
                        !first.assignment().isEmpty() && !second.assignment().isEmpty());

        proxy.close();

        eventually()
                .atMost(Duration.ofSeconds(40)) // less than a queue lock lasts
                .until(() -> first.assignment().size() + second.assignment().size() == 5);
    }

    @Test
    void clientsFollowATopicThatIsDeletedAndCreatedAgain() {
        createTopic(8);
        Collection<ReceivedMessage> received = collect(push());
        sendAll(numbers(0, 80));
        awaitBodies(received, numbers(0, 80));

        admin().deleteTopic(topic);
        eventually().until(() -> admin().topic(topic).isEmpty());
        createTopic(2);
        sendAll(numbers(80, 96));

        awaitBodies(received, numbers(0, 96));
    }

    @Test
    void errorsNameTheirCause() {
        EmbeddedBroker broker = ownBroker(
                folder, "autoCreateTopicEnable=false", "autoCreateSubscriptionGroup=false", "maxMessageSize=1K");

        assertThatThrownBy(() -> producer().send(Message.of(topic, "x")))
                .hasMessageStartingWith("topic " + topic + " does not exist and auto-creation is off");
        createTopic(1);
        assertThatThrownBy(() -> producer().send(Message.of(topic, new byte[2000])))
                .hasMessageContainingAll("maxMessageSize", "was not stored");
        assertThat(sendAll(numbers(0, 100))).hasSize(100);
        assertThatThrownBy(() -> push().start(message -> {}))
                .hasMessageContaining("autoCreateSubscriptionGroup is false");

        broker.stop();
        String absent = "no name service responds at " + broker.nameService();
        assertThatThrownBy(() -> open(Producer.builder(nameService())
                                .sendTimeout(Duration.ofDays(1))
                                .build())
                        .send(Message.of(topic, "x")))
                .hasMessageStartingWith(absent);
        assertThatThrownBy(() -> push().start(message -> {})).hasMessageStartingWith(absent);
        assertThatThrownBy(
                        () -> PopConsumer.builder(nameService(), group, topic).start())
                .hasMessageStartingWith(absent);
        assertThatThrownBy(() -> admin().topics()).hasMessageStartingWith(absent);
    }

    @Test
    void trafficSpreadsOverBrokersAndAvoidsOneThatIsDown() throws IOException {
        List<EmbeddedBroker> brokers = new ArrayList<>();
        List<BrokerData> addresses = new ArrayList<>();
        for (String name : List.of("broker-a", "broker-b")) {
            brokers.add(ownBroker(folder.resolve(name), "brokerName=" + name));
            try (Admin admin = Admin.builder(nameService()).build()) {
                BrokerInfo broker = admin.brokers().get(0);
                admin.createTopic(TopicSpec.of(topic).queues(2));
                addresses.add(new BrokerData(broker.cluster(), name, Map.of(0L, broker.address())));
            }
        }
        ScriptedServer names = open(new ScriptedServer());
        names.on(RequestCode.CLUSTER_INFO, request -> Frame.success().body(new ClusterInfo(addresses).encode()));
        names.on(
                RequestCode.ROUTE,
                request -> Frame.success()
                        .body(new TopicRoute(
                                        addresses,
                                        addresses.stream()
                                                .map(broker -> new TopicRoute.Queues(
                                                        broker.brokerName(),
                                                        request.text("topic").equals(topic) ? 2 : 1,
                                                        2,
                                                        6,
                                                        0))
                                                .toList())
                                .encode()));
        useNameService(names.address().toString());
        Collection<ReceivedMessage> received = collect(push());
        PopConsumer pop =
                open(PopConsumer.builder(nameService(), group + "-pop", topic).start());
        Function<String, String> send =
                number -> producer().send(Message.of(topic, number)).queue().broker();

        assertThat(numbers(0, 8).stream().map(send).distinct()).hasSize(2);
        awaitBodies(received, numbers(0, 8));
        brokers.get(0).stop();
        assertThat(numbers(8, 16).stream().map(send)).containsOnly("broker-b");
        awaitBodies(received, numbers(0, 16));
        assertThat(pop.receive(32, Duration.ofHours(1), TIMEOUT)).hasSize(12);
        CompletableFuture<SendResult> keyed =
                producer().sendAsync(keyed("16")); // this key's queue is on the stopped broker
        stays(() -> !keyed.isDone());
        brokers.get(0).restart();

        assertThat(keyed.join().queue().broker()).isEqualTo("broker-a");
        awaitBodies(received, numbers(0, 17));
    }
}
