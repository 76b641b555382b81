package io.keelmq.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.keelmq.broker.EmbeddedBroker;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterEach;

/** Gives each test its own topic and consumer group, and closes the clients that the test has opened. */
abstract class SdkFixture {
    static final Duration TIMEOUT = Duration.ofSeconds(60);
    static final Duration SHORT = Duration.ofMillis(400);
    private static final AtomicInteger NAMES = new AtomicInteger();

    final String topic = "topic-" + NAMES.incrementAndGet();
    final String group = "group-" + NAMES.incrementAndGet();

    private final Deque<AutoCloseable> opened = new ConcurrentLinkedDeque<>();
    private String nameService;
    private Admin admin;
    private Producer producer;

    <T extends AutoCloseable> T open(T client) {
        opened.push(client);
        return client;
    }

    @AfterEach
    void closeAll() throws Exception {
        while (!opened.isEmpty()) {
            opened.pop().close();
        }
    }

    /** Starts a broker for this test alone, instead of the shared one. */
    EmbeddedBroker ownBroker(Path folder, String... settings) {
        Map<String, String> all = new HashMap<>(SharedBroker.SETTINGS);
        all.put("storePathRootDir", folder.toString());
        Arrays.stream(settings).map(setting -> setting.split("=", 2)).forEach(pair -> all.put(pair[0], pair[1]));
        EmbeddedBroker broker = open(EmbeddedBroker.start(all));
        nameService = broker.nameService();
        return broker;
    }

    String nameService() {
        return nameService != null ? nameService : SharedBroker.nameService();
    }

    void useNameService(String address) {
        nameService = address;
    }

    Admin admin() {
        if (admin == null) {
            admin = open(Admin.builder(nameService()).build());
        }
        return admin;
    }

    Producer producer() {
        if (producer == null) {
            producer = open(Producer.builder(nameService()).build());
        }
        return producer;
    }

    List<QueueId> createTopic(int queues) {
        admin().createTopic(TopicSpec.of(topic).queues(queues));
        return queues();
    }

    List<QueueId> queues() {
        return admin().progress("nobody", topic).stream()
                .map(QueueProgress::queue)
                .toList();
    }

    PushConsumer.Builder push() {
        return PushConsumer.builder(nameService(), group).subscribe(topic).concurrency(4);
    }

    /** The collection grows as messages arrive. */
    Collection<ReceivedMessage> collect(PushConsumer.Builder builder) {
        Collection<ReceivedMessage> received = new ConcurrentLinkedQueue<>();
        open(builder.start(received::add));
        return received;
    }

    static List<String> numbers(int from, int to) {
        return IntStream.range(from, to).mapToObj(Integer::toString).toList();
    }

    /** A number's ordering key is its remainder by 8. */
    Message keyed(String number) {
        return Message.builder(topic)
                .body(number)
                .orderingKey(Integer.toString(Integer.parseInt(number) % 8))
                .build();
    }

    /** Returns once all the messages are readable. */
    List<SendResult> sendAll(List<String> numbers) {
        return awaitReadable(numbers.stream()
                .map(number -> producer().sendAsync(keyed(number)))
                .toList());
    }

    List<SendResult> awaitReadable(List<CompletableFuture<SendResult>> sends) {
        List<SendResult> results = sends.stream().map(CompletableFuture::join).toList();
        Map<QueueId, Long> last =
                results.stream().collect(Collectors.toMap(SendResult::queue, SendResult::offset, Math::max));
        eventually()
                .until(() -> admin().progress("nobody", topic).stream()
                        .allMatch(queue -> queue.endOffset() > last.getOrDefault(queue.queue(), -1L)));
        return results;
    }

    /** Reads the topic's messages, one queue after another. */
    List<ReceivedMessage> stored() {
        return queues().stream()
                .flatMap(queue -> admin().read(queue, 0, Integer.MAX_VALUE).stream())
                .toList();
    }

    List<ReceivedMessage> awaitStored(int count) {
        return eventually().ignoreException(KeelException.class).until(this::stored, found -> found.size() >= count);
    }

    List<ReceivedMessage> awaitDeadLetters(int count) {
        QueueId queue = new QueueId("%DLQ%" + group, "broker-a", 0);
        return eventually()
                .ignoreException(KeelException.class)
                .until(() -> admin().read(queue, 0, 1000), found -> found.size() >= count);
    }

    long lag() {
        return admin().progress(group, topic).stream()
                .mapToLong(QueueProgress::lag)
                .sum();
    }

    static List<String> bodies(Collection<ReceivedMessage> messages) {
        return messages.stream().map(ReceivedMessage::bodyText).toList();
    }

    static void awaitBodies(Collection<ReceivedMessage> received, List<String> expected) {
        eventually().until(() -> received.size() >= expected.size());
        assertSame(bodies(received), expected);
    }

    /** Compares in any order, faster than AssertJ does. */
    static void assertSame(Collection<String> actual, Collection<String> expected) {
        assertThat(actual.stream().sorted().toList())
                .isEqualTo(expected.stream().sorted().toList());
    }

    /** Checks that the numbers of each key first appear in ascending order. Duplicates are allowed. */
    static void assertKeysInOrder(Collection<String> numbers) {
        numbers.stream()
                .distinct()
                .map(Integer::valueOf)
                .collect(Collectors.groupingBy(number -> number % 8))
                .values()
                .forEach(ofKey -> assertThat(ofKey).isSorted());
    }

    static ConditionFactory eventually() {
        return await().atMost(TIMEOUT).pollInterval(Duration.ofMillis(20)).dontCatchUncaughtExceptions();
    }

    /** Checks that the condition holds now and for a short while. */
    static void stays(Callable<Boolean> condition) {
        eventually().failFast(() -> !condition.call()).during(SHORT).until(condition);
    }

    /** Returns a time after that of every stored message, once the clock has passed it. */
    Instant awaitTimeAfterStoredMessages() {
        Instant time = stored().stream()
                .map(ReceivedMessage::storeTime)
                .max(Instant::compareTo)
                .orElseThrow()
                .plusMillis(1);
        eventually().until(() -> Instant.now().isAfter(time));
        return time;
    }
}
