package io.keelmq.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Tests what a pull consumer commits automatically, for each way of iterating over a poll's messages. */
@Tag("any-broker")
class AutomaticCommitTest extends SdkFixture {
    private static final int COUNT = 5;

    /**
     * Gives how many of five messages are committed at close: after a failure on the third, on the last, and on none.
     */
    enum Style {
        FOR_LOOP(2, 4, 5),
        FOR_EACH(2, 4, 5),
        STREAM(2, 4, 5),
        INDEX(2, 4, 5),
        INDEX_TO_FIXED_END(2, 4, 4),
        LOOP_AFTER_LOGGING(2, 4, 5),
        COPY(0, 0, 0),
        COPY_BY_ITERATOR(0, 0, 0),
        COPY_AFTER_LOGGING(0, 0, 0),
        COLLECTED_STREAM(0, 0, 0),
        SORTED_STREAM(0, 0, 0);

        final int afterThird;
        final int afterLast;
        final int afterNone;

        Style(int afterThird, int afterLast, int afterNone) {
            this.afterThird = afterThird;
            this.afterLast = afterLast;
            this.afterNone = afterNone;
        }

        void run(List<ReceivedMessage> polled, Consumer<String> handler) {
            Consumer<ReceivedMessage> handle = message -> handler.accept(message.bodyText());
            if (this == LOOP_AFTER_LOGGING || this == COPY_AFTER_LOGGING) {
                polled.forEach(message -> assertThat(message.id()).isNotEmpty());
            }
            switch (this) {
                case FOR_LOOP, LOOP_AFTER_LOGGING -> {
                    for (ReceivedMessage message : polled) {
                        handle.accept(message);
                    }
                }
                case FOR_EACH -> polled.forEach(handle);
                case STREAM -> polled.stream().map(ReceivedMessage::bodyText).forEach(handler);
                case INDEX -> {
                    for (int i = 0; i < polled.size(); i++) {
                        String body = polled.get(i).bodyText();
                        assertThat(i).isLessThan(polled.size()); // as a log line would ask
                        handler.accept(body);
                    }
                }
                case INDEX_TO_FIXED_END -> IntStream.range(0, polled.size()).forEach(i -> handle.accept(polled.get(i)));
                case COPY, COPY_AFTER_LOGGING -> new ArrayList<>(polled).forEach(handle);
                case COPY_BY_ITERATOR -> new ConcurrentLinkedQueue<>(polled).forEach(handle);
                case COLLECTED_STREAM -> bodies(polled).forEach(handler);
                case SORTED_STREAM ->
                    polled.stream().map(ReceivedMessage::bodyText).sorted().forEach(handler);
            }
        }
    }

    private static Consumer<String> failingOn(int number) {
        return body -> {
            if (body.equals(Integer.toString(number))) {
                throw new IllegalStateException("the database is down");
            }
        };
    }

    private PullConsumer start(String name) {
        return PullConsumer.builder(nameService(), name).subscribe(topic).start();
    }

    private long committedAfter(Style style, int failing) {
        String name = group + "-" + failing;
        try (PullConsumer consumer = start(name)) {
            List<ReceivedMessage> polled = consumer.poll(TIMEOUT);
            assertThat(polled.size()).isEqualTo(COUNT);
            style.run(polled, failingOn(failing));
        } catch (IllegalStateException e) {
            assertThat(e).hasMessage("the database is down");
        }
        return COUNT - admin().progress(name, topic).get(0).lag();
    }

    @ParameterizedTest
    @EnumSource
    void closingCommitsOnlyWhatALoopHasFinished(Style style) {
        createTopic(1);
        sendAll(numbers(0, COUNT));

        assertThat(committedAfter(style, 2)).isEqualTo(style.afterThird);
        assertThat(committedAfter(style, COUNT - 1)).isEqualTo(style.afterLast);
        assertThat(committedAfter(style, COUNT)).isEqualTo(style.afterNone);
    }

    @Test
    void theNextPollRepeatsTheLastMessageIfALoopByIndexHasFailedOnIt() {
        createTopic(1);
        sendAll(numbers(0, COUNT));
        PullConsumer consumer = open(start(group));

        for (int size : List.of(COUNT, 1)) {
            List<ReceivedMessage> polled = consumer.poll(TIMEOUT);
            assertThat(polled.size()).isEqualTo(size);
            assertThatThrownBy(() -> Style.INDEX.run(polled, failingOn(COUNT - 1)))
                    .hasMessageContaining("down");
        }

        assertThat(bodies(consumer.poll(TIMEOUT))).isEqualTo(numbers(COUNT - 1, COUNT));
    }

    @Test
    void theNextPollRepeatsAllOfAStreamThatHasFailed() {
        createTopic(1);
        sendAll(numbers(0, COUNT));
        PullConsumer consumer = open(start(group));

        assertThatThrownBy(() -> Style.SORTED_STREAM.run(consumer.poll(TIMEOUT), failingOn(2)))
                .hasMessageContaining("down");
        assertThatThrownBy(() -> consumer.poll(TIMEOUT).parallelStream()
                        .map(ReceivedMessage::bodyText)
                        .forEach(failingOn(2)))
                .hasMessageContaining("down");

        assertThat(bodies(consumer.poll(TIMEOUT))).isEqualTo(numbers(0, COUNT));
    }

    @Test
    void theNextPollRepeatsWhatALoopHasLeftUnfinished() {
        createTopic(1);
        sendAll(numbers(0, COUNT));
        PullConsumer consumer = open(start(group));

        assertThatThrownBy(() -> Style.FOR_LOOP.run(consumer.poll(TIMEOUT), failingOn(2)))
                .hasMessageContaining("down");

        assertThat(bodies(consumer.poll(TIMEOUT))).isEqualTo(numbers(2, COUNT));
        eventually().until(() -> lag() == 3);
        assertThat(consumer.poll(Duration.ZERO)).isEmpty();
        eventually().until(() -> lag() == 0);
    }
}
