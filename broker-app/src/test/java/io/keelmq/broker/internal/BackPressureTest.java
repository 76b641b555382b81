package io.keelmq.broker.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.keelmq.common.internal.model.Subscription;
import io.keelmq.core.internal.metadata.MetadataWriter;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.frame.FrameWriter;
import io.keelmq.protocol.internal.frame.HeaderEncoding;
import io.keelmq.protocol.internal.request.OffsetResponse;
import io.keelmq.protocol.internal.request.PullRequest;
import io.keelmq.protocol.internal.request.QueryOffsetRequest;
import io.keelmq.protocol.internal.request.SendResponse;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BackPressureTest extends BrokerFixture {
    private final ExecutorService writers = Executors.newCachedThreadPool();

    @AfterEach
    void stopWriters() {
        writers.shutdown();
    }

    private CompletableFuture<Void> inBackground(MetadataWriter.Change writing) {
        return CompletableFuture.runAsync(
                () -> {
                    try {
                        writing.apply();
                    } catch (IOException e) {
                        throw new UncheckedIOException(e);
                    }
                },
                writers);
    }

    private static long settled(Callable<Long> progress) {
        AtomicLong last = new AtomicLong(-1);
        await().atMost(Duration.ofSeconds(30))
                .pollInterval(Duration.ofMillis(300))
                .until(() -> {
                    long now = progress.call();
                    return last.getAndSet(now) == now && now > 0;
                });
        return last.get();
    }

    @Test
    void aProducerThatDoesNotReadIsHeldBackAndLosesNothing() throws IOException {
        RawClient bystander = connectWithTopic(1);
        RawClient producer = connect();
        List<Frame> sends =
                numbered(100_000).stream().map(BackPressureTest::send).toList();

        CompletableFuture<Void> written = inBackground(() -> producer.write(sends));

        assertThat(settled(() -> maxOffset(bystander))).isLessThan(sends.size());
        for (int i = 0; i < sends.size(); i++) {
            assertThat(SendResponse.decode(producer.next(frame -> true)).queueOffset())
                    .isEqualTo(i);
        }
        written.join();
    }

    @ParameterizedTest
    @ValueSource(ints = {100, 8000})
    void aConsumerThatDoesNotReadIsNotReadFor(int bodyBytes) throws IOException {
        RawClient bystander = connectWithTopic(1);
        bystander.write(IntStream.range(0, 1000)
                .mapToObj(i -> send(TOPIC, 0, "", new byte[bodyBytes]).oneWay())
                .toList());
        maxOffset(bystander);
        RawClient consumer = connect();
        // Each pull commits its number, which shows how far the broker has got.
        List<Frame> pulls = LongStream.rangeClosed(1, 400)
                .mapToObj(i -> new PullRequest(GROUP, TOPIC, 0, 0, 1000, 0, i, 0, "*", Subscription.TAG, 0).encode())
                .toList();
        Frame progress = new QueryOffsetRequest(GROUP, TOPIC, 0, true).encode();

        CompletableFuture<Void> written = inBackground(() -> consumer.write(pulls));

        assertThat(settled(() -> OffsetResponse.decode(bystander.ok(progress)).offset()))
                .isLessThan(pulls.size());
        for (int i = 0; i < pulls.size(); i++) {
            assertThat(consumer.next(frame -> true).body().length).isGreaterThan(200_000);
        }
        written.join();
    }

    @Test
    void pullsAreShortWhileManyResponsesAreUnsent() throws IOException {
        RawClient client = connectWithTopic(2);
        client.ok(send(TOPIC, 1, "", new byte[4 << 20]));
        client.ok(batch(numbered(1000).toArray(String[]::new)));
        maxOffset(client);
        List<RawClient> deaf = new ArrayList<>();
        for (int i = 0; i < 100 && client.ok(pull(0, 0, "*")).body().length > 8 << 10; i++) {
            deaf.add(connect());
            deaf.get(i)
                    .write(Stream.generate(() -> pull(0, 0, "*").field("queueId", 1))
                            .limit(9)
                            .toList());
        }

        await().until(() -> client.ok(pull(0, 0, "*")).body().length <= 8 << 10);
        for (RawClient consumer : deaf) {
            consumer.close();
        }

        await().until(() -> records(client.ok(pull(0, 0, "*"))).size() == 1000);
    }

    @Test
    void heldPullsAreBoundedAndGoWithTheirConnection() throws IOException {
        broker();
        int limit = 1 << 14;
        for (int round = 0; round < 10; round++) { // together, more than the two event loops would hold
            try (RawClient consumer = connectWithTopic(1)) {
                consumer.write(IntStream.range(0, limit)
                        .mapToObj(i -> pull(0, 60_000, "*"))
                        .toList());
                consumer.refused(pull(0, 60_000, "*"), ResponseCode.SYSTEM_BUSY, "too many pulls");
                assertThat(consumer.responsesSoFar()).isEmpty();
            }
        }
    }

    @Test
    void aClaimedLengthCostsNothingUntilTheBytesArrive() throws IOException {
        RawClient client = connectWithTopic(1);

        byte[] frame = FrameWriter.encode(send(TOPIC, 0, "", new byte[4 << 20]), HeaderEncoding.JSON);
        for (int i = 0; i < 100; i++) {
            connect().write(Arrays.copyOf(frame, 20_000));
        }

        client.ok(send(TOPIC, 0, "", new byte[1 << 20])); // would wait for them if their claims counted
    }

    @Test
    void largeSendsBeyondTheMemoryBudgetTakeTurns() throws IOException {
        RawClient reader = connectWithTopic(1);
        byte[] frame = FrameWriter.encode(send(TOPIC, 0, "", new byte[4 << 20]).oneWay(), HeaderEncoding.JSON);
        byte[] first = Arrays.copyOf(frame, frame.length - 1);
        AtomicLong begun = new AtomicLong();
        CompletableFuture<Void> finish = new CompletableFuture<>();
        List<CompletableFuture<Void>> producers = new ArrayList<>();
        for (int i = 0; i < 24; i++) {
            RawClient producer = connect();
            producers.add(inBackground(() -> {
                producer.write(first);
                begun.incrementAndGet();
                finish.join();
                producer.write(new byte[1]);
            }));
        }

        settled(begun::get);
        finish.complete(null);
        producers.forEach(CompletableFuture::join);

        await().atMost(Duration.ofSeconds(30)).until(() -> maxOffset(reader) == 24);
    }

    @Test
    void framesThatStallWhileMemoryIsShortLoseTheirConnections() throws IOException {
        RawClient client = connectWithTopic(1);
        byte[] almost =
                Arrays.copyOf(FrameWriter.encode(send(TOPIC, 0, "", new byte[4 << 20]), HeaderEncoding.JSON), 4 << 20);
        AtomicInteger closed = new AtomicInteger();
        for (int i = 0; i < 24; i++) {
            RawClient hoarder = connect();
            inBackground(() -> {
                        hoarder.write(almost);
                        hoarder.next(frame -> true);
                    })
                    .whenComplete((answered, broken) -> closed.incrementAndGet())
                    .getNow(null);
        }

        await().atMost(Duration.ofSeconds(30)).until(() -> {
            client.ok(send(TOPIC, 0, "", new byte[100_000])); // others pass meanwhile
            time.advance(Duration.ofMillis(600));
            return closed.get() > 0;
        });
        assertThat(time.monotonicNanos()).as("sooner than for silence").isLessThan(TimeUnit.SECONDS.toNanos(120));
    }
}
