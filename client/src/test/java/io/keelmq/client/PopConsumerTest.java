package io.keelmq.client;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("any-broker")
class PopConsumerTest extends SdkFixture {
    private static final Duration LONG = Duration.ofMinutes(10);

    private PopConsumer.Builder pop() {
        return PopConsumer.builder(nameService(), group, topic);
    }

    private static List<PoppedMessage> receive(PopConsumer consumer, int count, Duration invisible) {
        List<PoppedMessage> all = new ArrayList<>();
        while (all.size() < count) {
            List<PoppedMessage> popped = consumer.receive(count - all.size(), invisible, TIMEOUT);
            assertThat(popped).isNotEmpty();
            all.addAll(popped);
        }
        return all;
    }

    private static List<String> texts(List<PoppedMessage> popped) {
        return bodies(popped.stream().map(PoppedMessage::message).toList());
    }

    @Test
    void membersShareEvenOneQueue() {
        createTopic(1);
        sendAll(numbers(0, 100));

        List<PoppedMessage> first = receive(open(pop().start()), 60, LONG);
        PopConsumer second = open(pop().start());

        assertThat(texts(first)).isEqualTo(numbers(0, 60));
        assertThat(texts(receive(second, 40, LONG))).isEqualTo(numbers(60, 100));
        assertThat(second.receive(1, LONG, SHORT)).isEmpty();
        assertThat(second.receive(1, LONG, Duration.ZERO)).isEmpty();
    }

    @Test
    void onlyMessagesNeitherAcknowledgedNorExtendedAreRedelivered() {
        createTopic(1);
        sendAll(numbers(0, 40));
        PopConsumer consumer = open(pop().start());
        List<PoppedMessage> popped = receive(consumer, 40, Duration.ofSeconds(5));

        popped.get(0).ack();
        popped.get(1).extend(LONG);
        popped.get(2).extend(Duration.ofSeconds(4));
        popped.get(2).ack();
        popped.get(20).extend(Duration.ofSeconds(4));
        popped.stream().skip(4).map(PoppedMessage::ackAsync).toList().forEach(CompletableFuture::join);

        List<PoppedMessage> again = consumer.receive(32, LONG, TIMEOUT);
        assertThat(texts(again)).containsExactly("3");
        assertThat(List.of(
                        again.get(0).message().topic(), again.get(0).message().attempt()))
                .isEqualTo(List.of(topic, 2));
        again.get(0).extend(Duration.ofSeconds(1));
        assertThat(consumer.receive(32, LONG, TIMEOUT)).singleElement().satisfies(third -> {
            assertThat(third.message().attempt()).isEqualTo(3);
            third.ack();
        });
    }

    @Test
    void theStartPositionAndTheFilterApply() {
        createTopic(1);
        Function<String, Message> tagged =
                tag -> Message.builder(topic).body(tag).tag(tag).build();
        awaitReadable(List.of(producer().sendAsync(tagged.apply("Aa"))));
        PopConsumer consumer = open(pop().startFrom(StartPosition.latest())
                .filter(Filter.tags("Aa"))
                .start());

        List<SendResult> sent = awaitReadable(Stream.of("BB", "other", "Aa")
                .map(tagged)
                .map(producer()::sendAsync)
                .toList());

        assertThat(consumer.receive(32, LONG, TIMEOUT))
                .extracting(popped -> popped.message().id())
                .containsExactly(sent.get(2).id());
    }
}
