package io.keelmq.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.request.PullRequest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("any-broker")
class PushConsumerTest extends SdkFixture {
    @Test
    void aRollingRestartRepeatsNothing() {
        createTopic(8);
        rollUnderLoad(push());
    }

    @Test
    void aRollingRestartOfOrderedMembersKeepsOrderToo() {
        createTopic(8);
        assertKeysInOrder(rollUnderLoad(push().ordered()));
    }

    /** Members come and go while handlers of uneven speed are running. */
    private List<String> rollUnderLoad(PushConsumer.Builder builder) {
        Collection<ReceivedMessage> received = new ConcurrentLinkedQueue<>();
        MessageHandler slow = message -> {
            LockSupport.parkNanos(message.offset() % 7 * 1_000_000);
            received.add(message);
        };
        PushConsumer older = open(builder.start(slow));
        for (int round = 0; round < 3; round++) {
            int before = received.size();
            sendAll(numbers(600 * round, 600 * round + 600));
            eventually().until(() -> received.size() > before + 20);
            PushConsumer newer = open(builder.start(slow));
            eventually().until(() -> newer.assignment().size() >= 4);
            older.close();
            older = newer;
        }
        eventually().until(() -> lag() == 0);
        assertSame(bodies(received), numbers(0, 1800));
        return bodies(received);
    }

    @Test
    void aQueueMovesOnlyWhenItsRunningHandlerHasFinished() {
        createTopic(2);
        sendAll(numbers(0, 2));
        CountDownLatch mayFinish = new CountDownLatch(1);
        Collection<ReceivedMessage> received = new ConcurrentLinkedQueue<>();
        open(push().start(message -> {
            received.add(message);
            mayFinish.await();
        }));
        awaitBodies(received, numbers(0, 2));

        PushConsumer second = open(push().start(received::add));
        stays(() ->
                second.assignment().stream().noneMatch(queue -> queue.topic().equals(topic)));
        mayFinish.countDown();

        eventually()
                .until(() -> second.assignment().stream()
                        .anyMatch(queue -> queue.topic().equals(topic)));
        sendAll(numbers(2, 4));
        awaitBodies(received, numbers(0, 4));
    }

    @Test
    void closingGivesUpOnAHandlerAfterTheDrainTimeoutAndItsMessageIsRedelivered() {
        createTopic(1);
        sendAll(numbers(0, 3));
        Collection<ReceivedMessage> first = new ConcurrentLinkedQueue<>();
        PushConsumer stuck = push().concurrency(1).drainTimeout(SHORT).start(message -> {
            first.add(message);
            if (message.offset() == 1) {
                new CountDownLatch(1).await();
            }
        });
        awaitBodies(first, numbers(0, 2));

        stuck.close();

        awaitBodies(collect(push()), numbers(1, 3));
    }

    @Test
    void aNewGroupStartsExactlyWhereItAsks() {
        createTopic(2);
        sendAll(numbers(0, 10));
        Instant between = awaitTimeAfterStoredMessages();
        sendAll(numbers(10, 20));

        push().startFrom(StartPosition.latest()).start(message -> {}).close();
        sendAll(numbers(20, 30));

        awaitBodies(collect(push().startFrom(StartPosition.latest())), numbers(20, 30));
        awaitBodies(
                collect(PushConsumer.builder(nameService(), group + "-time")
                        .subscribe(topic)
                        .startFrom(StartPosition.at(between))),
                numbers(10, 30));
        awaitBodies(collect(PushConsumer.builder(nameService(), group + "-all").subscribe(topic)), numbers(0, 30));
    }

    @Test
    void aTopicOrQueueThatComesLaterIsReadFromItsBeginning() {
        Collection<ReceivedMessage> received = new ConcurrentLinkedQueue<>();
        try (PushConsumer unused = push().startFrom(StartPosition.latest()).start(received::add)) {
            createTopic(1);
            sendAll(numbers(0, 8));
            awaitBodies(received, numbers(0, 8));
        }
        admin().updateTopic(TopicSpec.of(topic).queues(4));
        eventually().until(() -> queues().size() == 4);
        Producer informed = open(Producer.builder(nameService()).build());
        awaitReadable(numbers(8, 16).stream()
                .map(this::keyed)
                .map(informed::sendAsync)
                .toList());

        awaitBodies(collect(push().startFrom(StartPosition.latest())), numbers(8, 16));
    }

    @Test
    void aFailingMessageIsRetriedAndThenADeadLetter() {
        createTopic(1);
        String id = sendAll(numbers(0, 3)).get(1).id();
        Collection<String> attempts = new ConcurrentLinkedQueue<>();

        open(push().maxRetries(2).start(message -> {
            attempts.add(message.topic() + " " + message.bodyText() + "#" + message.attempt());
            if (message.bodyText().equals("1")) {
                throw new AssertionError("not even an exception");
            }
        }));

        assertThat(awaitDeadLetters(1)).extracting(ReceivedMessage::id).containsExactly(id);
        assertSame(
                attempts,
                Stream.of("0#1", "1#1", "2#1", "1#2", "1#3")
                        .map(attempt -> topic + " " + attempt)
                        .toList());
        eventually().until(() -> lag() == 0);
    }

    @Test
    void anOrderedQueueWaitsForItsFailingMessage() {
        createTopic(1);
        sendAll(numbers(0, 3));
        List<String> attempts = new CopyOnWriteArrayList<>();

        open(push().ordered().maxRetries(2).start(message -> {
            attempts.add(message.bodyText() + "#" + message.attempt());
            if (message.bodyText().equals("1") || attempts.size() == 1) {
                throw new IOException("failed");
            }
        }));

        eventually().until(() -> lag() == 0);
        assertThat(attempts).containsExactly("0#1", "0#2", "1#1", "1#2", "1#3", "2#1");
        assertThat(bodies(awaitDeadLetters(1))).containsExactly("1");
    }

    @Test
    void aMessageThatCannotBeSentBackIsRetriedLocallyAndNotCommitted() throws IOException {
        createTopic(1);
        sendAll(numbers(0, 2));
        FaultyProxy proxy = open(new FaultyProxy(nameService()));
        proxy.intercept = request ->
                request.code() == RequestCode.SEND_BACK ? Frame.response(ResponseCode.SERVICE_NOT_AVAILABLE) : null;
        AtomicInteger attempts = new AtomicInteger();

        PushConsumer consumer = PushConsumer.builder(proxy.nameService(), group)
                .subscribe(topic)
                .start(message -> {
                    if (message.offset() == 1) {
                        attempts.set(message.attempt());
                        throw new IOException("failed");
                    }
                });
        eventually().until(() -> attempts.get() >= 3);
        consumer.close();

        assertThat(lag()).isEqualTo(1);
    }

    @Test
    void aHungHandlerIsReplacedAndItsMessageRetried() {
        createTopic(1);
        sendAll(numbers(0, 3));
        Semaphore never = new Semaphore(0);
        Collection<ReceivedMessage> handled = new ConcurrentLinkedQueue<>();

        open(push().concurrency(1).handlerTimeout(Duration.ofSeconds(1)).start(message -> {
            if (message.bodyText().equals("0") && message.attempt() == 1) {
                never.acquireUninterruptibly();
            } else {
                handled.add(message);
            }
        }));

        awaitBodies(handled, numbers(0, 3));
        eventually().until(() -> lag() == 0);
        never.release();
    }

    @Test
    void aHungOrderedHandlerIsInterruptedAndNotOvertaken() {
        createTopic(1);
        sendAll(numbers(0, 2));
        List<String> attempts = new CopyOnWriteArrayList<>();

        open(push().ordered().handlerTimeout(Duration.ofSeconds(1)).start(message -> {
            attempts.add(message.bodyText() + "#" + message.attempt());
            if (attempts.size() == 1) {
                new CountDownLatch(1).await();
            }
        }));

        eventually().until(() -> lag() == 0);
        assertThat(attempts).containsExactly("0#1", "0#2", "1#1");
    }

    @Test
    void aBatchHoldsOrderedMessagesOfOneQueue() {
        createTopic(2);
        sendAll(numbers(0, 200));
        Collection<List<ReceivedMessage>> batches = new ConcurrentLinkedQueue<>();

        open(push().startBatch(10, batches::add));

        eventually().until(() -> lag() == 0);
        assertSame(bodies(batches.stream().flatMap(List::stream).toList()), numbers(0, 200));
        assertThat(batches).anyMatch(batch -> batch.size() == 10).allSatisfy(batch -> {
            assertThat(batch)
                    .hasSizeBetween(1, 10)
                    .extracting(ReceivedMessage::queue)
                    .containsOnly(batch.get(0).queue());
            assertThat(batch.stream().map(ReceivedMessage::offset).toList()).isSorted();
        });
    }

    @Test
    void aSlowConsumerFetchesNoMoreThanItsLimit() throws IOException {
        createTopic(1);
        sendAll(numbers(0, 500));
        FaultyProxy proxy = open(new FaultyProxy(nameService()));
        Semaphore permits = new Semaphore(100);
        Collection<ReceivedMessage> received = new ConcurrentLinkedQueue<>();

        open(PushConsumer.builder(proxy.nameService(), group)
                .subscribe(topic)
                .concurrency(1)
                .maxPrefetch(40, 1 << 20)
                .start(message -> {
                    permits.acquire();
                    received.add(message);
                }));

        eventually().until(() -> received.size() == 100);
        stays(() -> proxy.requests.stream()
                .filter(request -> request.code() == RequestCode.PULL)
                .map(PullRequest::decode)
                .allMatch(pull -> pull.queueOffset() + pull.maxMessages() <= 101 + 40));
        permits.release(400);
        awaitBodies(received, numbers(0, 500));
    }

    @Test
    void aPausedConsumerHandlesNothing() {
        createTopic(2);
        Collection<ReceivedMessage> received = new ConcurrentLinkedQueue<>();
        PushConsumer consumer = open(push().start(received::add));

        consumer.pause();
        sendAll(numbers(0, 10));
        stays(received::isEmpty);
        consumer.resume();

        awaitBodies(received, numbers(0, 10));
    }

    @Test
    void filtersChooseByTagOrCondition() {
        createTopic(1);
        List<String> tags = List.of("Aa", "BB", "paid", "lost"); // the first two share a hash
        awaitReadable(numbers(0, 4).stream()
                .map(number -> Message.builder(topic)
                        .body(number)
                        .tag(tags.get(Integer.parseInt(number)))
                        .property("n", number)
                        .build())
                .map(producer()::sendAsync)
                .toList());

        Collection<ReceivedMessage> byTag =
                collect(PushConsumer.builder(nameService(), group).subscribe(topic, Filter.tags("Aa", "paid")));
        Collection<ReceivedMessage> bySql = collect(PushConsumer.builder(nameService(), group + "-sql")
                .subscribe(topic, Filter.sql("n > 0 AND TAGS <> 'paid'")));

        eventually().until(() -> lag() == 0);
        awaitBodies(byTag, List.of("0", "2"));
        awaitBodies(bySql, List.of("1", "3"));
        assertThatThrownBy(() -> PushConsumer.builder(nameService(), group)
                        .subscribe(topic, Filter.sql("n >"))
                        .start(message -> {}))
                .isInstanceOf(KeelException.class)
                .hasMessageStartingWith("could not filter topic " + topic);
    }

    @Test
    void everyBroadcastingMemberGetsAllAndMayKeepItsOffsetsInAFile(@TempDir Path folder) throws IOException {
        createTopic(2);
        sendAll(numbers(0, 10));
        Path offsets = folder.resolve("new folder/offsets");
        Collection<ReceivedMessage> first = new ConcurrentLinkedQueue<>();
        Collection<ReceivedMessage> other = collect(push().broadcast());
        try (PushConsumer unused = push().broadcast(offsets).start(first::add)) {
            awaitBodies(first, numbers(0, 10));
        }
        sendAll(numbers(10, 20));

        awaitBodies(collect(push().broadcast(offsets)), numbers(10, 20));
        awaitBodies(other, numbers(0, 20));
        Path foreign = Files.writeString(folder.resolve("notes"), "not offsets");
        assertThatThrownBy(() -> push().broadcast(foreign).start(message -> {}))
                .hasMessageContaining("does not hold offsets");
        assertThat(foreign).hasContent("not offsets");
    }

    @Test
    void aHandlerMayCloseItsConsumer() {
        createTopic(1);
        CompletableFuture<PushConsumer> self = new CompletableFuture<>();
        self.complete(open(push().concurrency(1).start(message -> self.join().close())));

        sendAll(numbers(0, 3));

        eventually().until(() -> admin().members(group).isEmpty());
        assertThat(lag()).isEqualTo(2);
    }

    @Test
    void droppedConnectionsLoseNothing() throws IOException {
        createTopic(4);
        FaultyProxy proxy = open(new FaultyProxy(nameService()));
        Collection<ReceivedMessage> received = new ConcurrentLinkedQueue<>();
        PushConsumer.Builder builder = PushConsumer.builder(proxy.nameService(), group)
                .subscribe(topic)
                .concurrency(2);
        open(builder.start(received::add));
        open(builder.start(received::add));

        for (int round = 0; round < 4; round++) {
            int before = received.size();
            sendAll(numbers(200 * round, 200 * round + 200));
            eventually().until(() -> received.size() > before);
            proxy.closeConnections();
        }

        eventually().until(() -> lag() == 0 && admin().members(group).size() == 2);
        assertSame(Set.copyOf(bodies(received)), numbers(0, 800));
    }
}
