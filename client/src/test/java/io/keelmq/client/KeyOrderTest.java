package io.keelmq.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keelmq.broker.EmbeddedBroker;
import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.frame.Frame;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests that ordering keys keep their queues while the route changes. Needs KeelMQ. */
class KeyOrderTest extends SdkFixture {
    @TempDir
    Path folder;

    private Producer newProducer() {
        return open(Producer.builder(nameService()).build());
    }

    /** Returns the queue of each of the eight keys, as a new producer sees it. */
    private List<Integer> queuesOfKeys(int first) {
        Producer producer = newProducer();
        return numbers(first, first + 8).stream()
                .map(number -> producer.send(keyed(number)).queue().index())
                .toList();
    }

    private void resize(int queues) {
        admin().updateTopic(TopicSpec.of(topic).queues(queues));
    }

    @Test
    void keysKeepTheirQueuesWhenQueuesAreAddedUntilRehashed() {
        EmbeddedBroker broker = ownBroker(folder);
        createTopic(2);
        List<Integer> before = queuesOfKeys(0);

        resize(8);
        broker.restart();
        assertThat(queuesOfKeys(8)).isEqualTo(before);

        admin().updateTopic(TopicSpec.of(topic).attribute("ordering.queues", ""));
        assertThat(queuesOfKeys(16)).doesNotHaveDuplicates();
    }

    @Test
    void queuesAreRemovedOnlyOnceTheirKeysAreConsumed() {
        createTopic(4);
        sendAll(numbers(0, 8));
        assertThatThrownBy(() -> resize(3)).hasMessageContainingAll("queue 3", "no group has consumed");
        awaitBodies(collect(push().ordered()), numbers(0, 8));
        eventually().until(() -> lag() == 0);

        resize(3);

        List<Integer> folded = List.of(0, 1, 2, 0, 0, 1, 2, 0);
        assertThat(sendAll(numbers(8, 16))).map(sent -> sent.queue().index()).isEqualTo(folded);
        resize(4);
        assertThat(queuesOfKeys(16)).isEqualTo(folded);
    }

    private EmbeddedBroker secondBroker() {
        EmbeddedBroker second =
                open(EmbeddedBroker.start(Map.of("brokerName", "broker-b", "namesrvAddr", nameService())));
        awaitBrokers(2);
        return second;
    }

    private void awaitBrokers(int count) {
        eventually()
                .ignoreException(KeelException.class)
                .until(() -> admin().topic("DefaultCluster").size() == count);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void keysWaitForTheirBrokerAlsoInAProducerThatStartsWhileItIsDown(boolean createdBySend) {
        ownBroker(folder);
        EmbeddedBroker second = secondBroker();
        if (!createdBySend) {
            createTopic(2);
        }
        List<QueueId> queues =
                sendAll(numbers(0, 8)).stream().map(SendResult::queue).toList();
        second.stop();
        awaitBrokers(1);

        Producer late = newProducer();
        List<CompletableFuture<SendResult>> sends = Stream.concat(
                        numbers(8, 16).stream().map(number -> producer().sendAsync(keyed(number))),
                        numbers(16, 24).stream().map(number -> late.sendAsync(keyed(number))))
                .toList();
        eventually()
                .until(() -> sends.stream().filter(CompletableFuture::isDone).count() == 8);
        assertThat(late.send(Message.of(topic, "no key")).queue().broker()).isEqualTo("broker-a");
        second.restart();

        assertThat(sends)
                .map(send -> send.join().queue())
                .isEqualTo(Stream.concat(queues.stream(), queues.stream()).toList());
    }

    @Test
    void aTopicWhoseOnlyBrokerIsDownIsNotCreatedElsewhereForAKey() {
        ownBroker(folder);
        EmbeddedBroker second = secondBroker();
        open(Admin.builder(second.nameService()).build()).createTopic(TopicSpec.of(topic));
        eventually().ignoreException(KeelException.class).until(() -> queues().size() == 4);
        second.stop();
        awaitBrokers(1);

        Producer impatient = open(Producer.builder(nameService())
                .sendTimeout(Duration.ofSeconds(2))
                .build());

        assertThatThrownBy(() -> impatient.send(keyed("0")))
                .hasMessageContainingAll("broker-b is away", "was not stored");
    }

    @Test
    void whenAMessageFailsLaterMessagesWithItsKeyFailToo() throws IOException {
        ownBroker(folder, "maxMessageSize=1K");
        createTopic(1);
        FaultyProxy proxy = open(new FaultyProxy(nameService()));
        AtomicBoolean busy = new AtomicBoolean(true);
        proxy.intercept = request -> busy.get() && request.code() == RequestCode.KEY_QUEUES
                ? Frame.response(ResponseCode.SYSTEM_BUSY)
                : null;
        Producer producer = open(Producer.builder(proxy.nameService()).build());
        List<CompletableFuture<SendResult>> sends = Stream.of(
                        keyed("0"),
                        Message.builder(topic)
                                .body(new byte[2000])
                                .orderingKey("0")
                                .build(),
                        keyed("8"),
                        keyed("1"))
                .map(producer::sendAsync)
                .toList();

        busy.set(false);
        producer.flush();

        assertThatThrownBy(sends.get(2)::join).hasMessageContaining("an earlier message with its ordering key");
        producer.send(keyed("16"));
        assertThat(bodies(awaitStored(3))).containsExactly("0", "1", "16");
    }
}
