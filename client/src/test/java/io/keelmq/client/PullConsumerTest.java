package io.keelmq.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.frame.Frame;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("any-broker")
class PullConsumerTest extends SdkFixture {
    private PullConsumer.Builder pull() {
        return PullConsumer.builder(nameService(), group);
    }

    private static List<String> poll(PullConsumer consumer, int count) {
        List<String> bodies = new ArrayList<>();
        while (bodies.size() < count) {
            List<ReceivedMessage> polled = consumer.poll(TIMEOUT);
            assertThat(polled).isNotEmpty();
            polled.forEach(message -> bodies.add(message.bodyText()));
        }
        return bodies;
    }

    @Test
    void whatWasPolledIsCommittedAtTheNextPollOrAtClosing() {
        createTopic(1);
        sendAll(numbers(0, 10));
        PullConsumer consumer = pull().subscribe(topic).maxPollMessages(4).start();

        assertThat(poll(consumer, 8)).isEqualTo(numbers(0, 8));
        eventually().until(() -> lag() == 6);
        consumer.close();

        assertThat(poll(open(pull().subscribe(topic).start()), 2)).isEqualTo(numbers(8, 10));
        assertThatThrownBy(() -> consumer.poll(SHORT)).isInstanceOf(IllegalStateException.class);
    }

    @Test
    void withManualCommitsOnlyCommitMovesTheOffset() {
        createTopic(1);
        sendAll(numbers(0, 10));
        try (PullConsumer consumer =
                pull().subscribe(topic).manualCommit().maxPollMessages(3).start()) {
            poll(consumer, 3);
            consumer.commit();
            assertThat(lag()).isEqualTo(7);
            poll(consumer, 6);
        }

        assertThat(lag()).isEqualTo(7);
    }

    @Test
    void aQueueWaitsForTheCommitOfWhatWasPolled() {
        createTopic(2);
        sendAll(numbers(0, 10));
        PullConsumer first = open(pull().subscribe(topic).manualCommit().start());
        assertSame(poll(first, 10), numbers(0, 10));

        PullConsumer second = open(pull().subscribe(topic).start());
        stays(() -> second.assignment().isEmpty());
        first.commit();

        eventually().until(() -> second.assignment().size() == 1);
        sendAll(numbers(10, 20));
        assertSame(
                Stream.concat(poll(first, 5).stream(), poll(second, 5).stream()).toList(), numbers(10, 20));
    }

    @Test
    void assignedQueuesCanBeSoughtByOffsetAndTime() {
        createTopic(2);
        sendAll(numbers(0, 10));
        Instant between = awaitTimeAfterStoredMessages();
        sendAll(numbers(10, 14));
        PullConsumer consumer = open(pull().start());
        QueueId even = consumer.queuesOf(topic).get(0);
        QueueId odd = consumer.queuesOf(topic).get(1);

        consumer.assign(List.of(even));
        assertThat(List.of(consumer.position(even), consumer.lag(even))).containsExactly(0L, 7L);
        assertThat(poll(consumer, 7)).containsExactly("0", "2", "4", "6", "8", "10", "12");
        assertThat(List.of(consumer.position(even), consumer.lag(even))).containsExactly(7L, 0L);
        consumer.seek(even, 4);
        assertThat(poll(consumer, 3)).containsExactly("8", "10", "12");
        consumer.seek(even, between);
        assertThat(poll(consumer, 2)).containsExactly("10", "12");
        consumer.seek(even, 1000);
        assertThat(consumer.position(even)).isEqualTo(7);
        assertThat(consumer.poll(SHORT)).isEmpty();

        consumer.assign(List.of(odd));
        assertThat(lag()).isEqualTo(7);
        assertThat(poll(consumer, 7)).startsWith("1", "3");
        assertThat(admin().members(group)).isEmpty();
        assertThatThrownBy(() -> consumer.seek(even, 0)).hasMessageContaining("is not assigned");
        assertThatThrownBy(() -> consumer.assign(List.of(new QueueId(topic, "broker-a", 2))))
                .hasMessageContaining("there is no readable queue 2");
        assertThat(consumer.assignment()).containsExactly(odd);
    }

    @Test
    void closingEndsAPollThatWaits() {
        createTopic(1);
        PullConsumer consumer = pull().subscribe(topic).start();
        CompletableFuture<List<ReceivedMessage>> polled = new CompletableFuture<>();
        Thread poller = new Thread(() -> polled.complete(consumer.poll(Duration.ofDays(1))));
        poller.start();
        eventually().until(() -> poller.getState() == Thread.State.TIMED_WAITING);

        consumer.close();

        assertThat(polled.join()).isEmpty();
    }

    @Test
    void aRejectedPullFailsThePoll() throws IOException {
        createTopic(1);
        FaultyProxy proxy = open(new FaultyProxy(nameService()));
        proxy.intercept = request -> request.code() == RequestCode.PULL
                ? Frame.response(ResponseCode.NO_PERMISSION).remark("forbidden")
                : null;
        PullConsumer consumer = open(PullConsumer.builder(proxy.nameService(), group)
                .subscribe(topic)
                .start());

        assertThatThrownBy(() -> consumer.poll(TIMEOUT))
                .isInstanceOf(KeelException.class)
                .hasMessageContaining("forbidden");
    }
}
