package io.keelmq.tools.internal.benchmark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.alibaba.fastjson2.JSON;
import com.alibaba.fastjson2.JSONObject;
import io.keelmq.broker.EmbeddedBroker;
import io.keelmq.client.Admin;
import io.keelmq.client.QueueId;
import io.keelmq.client.ReceivedMessage;
import io.keelmq.client.StartPosition;
import io.keelmq.client.TopicSpec;
import io.keelmq.tools.internal.FakeTerminal;
import io.keelmq.tools.internal.LiveBroker;
import io.keelmq.tools.internal.LiveBroker.Outcome;
import io.keelmq.tools.internal.Tool;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(120)
class BenchmarkTest {
    private static LiveBroker broker;
    private static Admin client;

    @BeforeAll
    static void start(@TempDir Path folder) throws IOException {
        broker = new LiveBroker(folder);
        client = broker.connect();
    }

    @AfterAll
    static void stop() throws IOException {
        client.close();
        broker.close();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void clientLibrariesAreMeasuredAndLeaveNoGroup(boolean official) throws IOException {
        String[] library =
                official ? new String[] {"--official-client", System.getProperty("java.class.path")} : new String[0];

        List<JSONObject> results = broker.run(
                        BenchmarkMain::new,
                        FakeTerminal.piped(),
                        "produce consume --messages 96 --once --json",
                        library)
                .objects();

        assertThat(results)
                .hasSize(2)
                .allSatisfy(result -> assertThat(result)
                        .containsEntry("messages", 96)
                        .containsEntry("errors", 0)
                        .containsEntry(
                                "notes",
                                List.of("through " + (official ? "RocketMQ's client" : "KeelMQ's SDK")
                                        + ", with its default settings")));
        assertThat(client.groups()).noneMatch(group -> group.startsWith("keelmq-bench-"));
    }

    @Test
    void theLibraryWorkloadsWorkAsAUser(@TempDir Path folder) throws IOException {
        Path users = Files.writeString(
                Files.createFile(
                        folder.resolve("users.conf"),
                        PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------"))),
                "[ops]\nsecret=long-enough-secret\nrole=admin\n");
        try (EmbeddedBroker secured =
                EmbeddedBroker.start(Map.of("aclEnable", "true", "usersFile", users.toString()))) {
            FakeTerminal fake = FakeTerminal.piped();
            int exitCode = Tool.run(new BenchmarkMain(fake.terminal()), fake.terminal(), new String[] {
                "-n",
                secured.nameService(),
                "--user",
                "ops",
                "--users-file",
                users.toString(),
                "consume",
                "--messages",
                "96",
                "--once",
                "--json"
            });
            assertThat(new LiveBroker.Outcome(exitCode, fake.out(), fake.err()).objects())
                    .singleElement()
                    .satisfies(result -> assertThat(result).containsEntry("messages", 96));
        }
    }

    @Test
    void everyWorkloadAccountsForEveryMessageAndLeavesNoTopic() throws IOException {
        // It waits for its timers, so it runs beside the others.
        CompletableFuture<JSONObject> delayed = CompletableFuture.supplyAsync(() -> result("delayed --messages 96"));
        List<JSONObject> results = new ArrayList<>(
                benchmark("send batch queues durable durable1 dedup pull pop tail timer --messages 96 --once --json")
                        .objects());
        results.add(delayed.join());

        assertThat(delayed.join().getLongValue("messagesPerSecond"))
                .isLessThan(delayed.join().getLongValue("storedPerSecond"))
                .isLessThan(delayed.join().getLongValue("deliveredPerSecond"));
        assertThat(results)
                .extracting(result -> result.get("workload"))
                .containsExactly(
                        "send",
                        "batch",
                        "queues",
                        "durable",
                        "durable1",
                        "dedup",
                        "pull",
                        "pop",
                        "tail",
                        "timer",
                        "delayed");
        assertThat(results).allSatisfy(result -> {
            assertThat(result)
                    .containsEntry("messages", 96)
                    .containsEntry("acknowledged", 96)
                    .containsEntry("errors", 0)
                    .containsEntry("notes", List.of());
            assertThat(result.containsKey("readableAfterSeconds"))
                    .isEqualTo(!List.of("pull", "pop", "timer", "delayed").contains(result.getString("workload")));
            JSONObject latency = result.getJSONObject("latencyMillis");
            assertThat(Stream.of("p50", "p99", "p999", "max")
                            .map(latency::getDouble)
                            .toList())
                    .isSorted()
                    .allMatch(millis -> millis > 0);
        });
        assertThat(client.topics()).noneMatch(topic -> topic.name().startsWith("keelmq-bench-"));
    }

    @ParameterizedTest
    @CsvSource({
        "a,--header json --batch 1",
        "b,--header binary --shuffle-header --batch 5",
        "c,--shuffle-header --connections 200 --rate 50000"
    })
    void theBrokerHoldsWhatWasCountedEachWithItsOwnKeyAndId(String topic, String options) throws IOException {
        benchmark("send --messages 600 --size 50 --queues 12 --keep-topic --topic " + topic + " " + options)
                .lines();

        List<ReceivedMessage> stored = new ArrayList<>();
        for (int queue = 0; queue < 12; queue++) {
            List<ReceivedMessage> ofQueue = client.read(new QueueId(topic, "broker-a", queue), 0, 1000);
            assertThat(ofQueue)
                    .hasSize(50)
                    .allMatch(message -> message.tag().orElseThrow().equals("paid"));
            stored.addAll(ofQueue);
        }
        assertThat(stored).hasSize(600).allMatch(message -> message.storedBody().length == 50);
        assertThat(stored).extracting(ReceivedMessage::id).doesNotHaveDuplicates();
        assertThat(stored).extracting(ReceivedMessage::keys).doesNotHaveDuplicates();
    }

    @Test
    void aTopicThatExistsIsReplayedOnceAndLeftAsItWas() throws IOException {
        benchmark("send --topic backlog --keep-topic --queues 3 --messages 500").lines();

        assertThat(result("pull --topic backlog --once --connections 2"))
                .containsEntry("messages", 500)
                .containsEntry("acknowledged", 0);
        assertThat(result("tail --topic backlog --messages 40 --batch 4")).containsEntry("messages", 40);
        assertThat(result("durable1 --topic backlog --messages 1").getString("notes"))
                .contains("does not ask for SYNC_FLUSH");
        assertThat(client.topic("backlog"))
                .singleElement()
                .matches(TopicSpec.of("backlog").queues(3)::matches)
                .matches(topic -> topic.attributes().isEmpty());
    }

    @ParameterizedTest
    @ValueSource(strings = {"json", "binary"})
    void everyCountedTransactionIsCommitted(String header) throws IOException {
        String topic = "committed-" + header;

        assertThat(result(
                        "transaction --messages 150 --queues 1 --keep-topic --topic " + topic + " --header " + header))
                .containsEntry("messages", 150)
                .containsEntry("errors", 0);

        assertThat(client.read(new QueueId(topic, "broker-a", 0), 0, 1000))
                .hasSize(150)
                .allMatch(message -> message.storedBody().length == 1024);
        assertThat(client.openTransactions()).isEmpty();
    }

    @Test
    void popLeavesNoGroup() {
        JSONObject result = result("pop --messages 120 --queues 1 --warmup 0s --duration 300ms");

        assertThat(result).containsEntry("errors", 0).containsEntry("acknowledged", 120);
        assertThat(result.getLongValue("messages")).isPositive();
        assertThat(client.groups()).noneMatch(group -> group.startsWith("keelmq-bench-"));
    }

    @Test
    void dedupAsksForDeduplication() throws IOException {
        benchmark("dedup --topic unique --keep-topic --messages 1").lines();

        assertThat(client.topic("unique").get(0).attributes()).containsEntry(TopicSpec.DEDUP_WINDOW_SECONDS, "600");
    }

    @Test
    void durableWorkloadsAskForSyncFlush() throws IOException {
        benchmark("durable --topic flushed --keep-topic --messages 1").lines();

        assertThat(client.topic("flushed").get(0).attributes()).containsEntry(TopicSpec.FLUSH_MODE, "SYNC_FLUSH");
    }

    @Test
    void framesLargerThanAnyBufferArriveWhole() {
        assertThat(result("pull --size 3MiB --messages 4 --once"))
                .containsEntry("messages", 4)
                .containsEntry("errors", 0);
    }

    @Test
    void theByteLimitEndsARunAndTheWarmUpIsNotCounted() {
        JSONObject result =
                result("send --size 684 --max-bytes 900KiB --connections 1 --in-flight 1 --warmup 1h --duration 1h");

        assertThat(result).containsEntry("acknowledged", 900).containsEntry("messages", 600);
        assertThat(result.getString("notes")).contains("--max-bytes");
    }

    @Test
    void timeEndsARunThatHasNoOtherEnd() {
        assertThat(benchmark("pull tail --messages 64 --rate 1 --warmup 50ms --duration 100ms")
                        .lines())
                .filteredOn(line -> line.startsWith("  errors"))
                .containsExactly("  errors    0", "  errors    0");
    }

    @Test
    void refusalsAreCountedAndFailTheRun(@TempDir Path folder) throws IOException {
        try (LiveBroker tiny = new LiveBroker(folder, 64 << 10)) {
            Outcome outcome =
                    tiny.run(BenchmarkMain::new, FakeTerminal.piped(), "send --size 100KiB --messages 7 --json");

            assertThat(outcome.exitCode()).isEqualTo(1);
            assertThat(outcome.err()).contains("error: send had 7 errors; the first: could not send", "(code 13)");
            assertThat(JSON.parseObject(outcome.out()))
                    .containsEntry("errors", 7)
                    .containsEntry("messages", 0);
        }
    }

    @Test
    void aBrokerThatGoesAwayFailsTheRun(@TempDir Path folder) throws IOException {
        CompletableFuture<Outcome> running;
        try (LiveBroker doomed = new LiveBroker(folder);
                Admin watcher = doomed.connect()) {
            running = CompletableFuture.supplyAsync(() ->
                    doomed.run(BenchmarkMain::new, FakeTerminal.piped(), "send -t T --rate 100 --duration 1h --json"));
            QueueId queue = new QueueId("T", "broker-a", 0);
            await().until(() -> watcher.queueClient()
                            .offsetsAt(List.of(queue), StartPosition.latest())
                            .get(queue)
                    > 0);
        }

        assertThat(running.join().exitCode()).isEqualTo(1);
        assertThat(JSON.parseObject(running.join().out()).getIntValue("errors")).isPositive();
    }

    @Test
    void mistakesGetOneLineThatNamesThem() {
        assertThat(benchmark("sned").failure(2)).contains("sned");
        assertThat(benchmark("send --connections 5001").failure(2)).contains("--connections must be from 1 to 5,000");
        assertThat(benchmark("send tail --size 8").failure(2)).contains("--size must be from 16");
        assertThat(benchmark("batch --size 1MiB").failure(2)).contains("lower --batch or --size");
        assertThat(benchmark("pop --batch 33").failure(2)).contains("--batch must be from 1 to 32");
        assertThat(benchmark("transaction --delay 1s").failure(2)).contains("transaction takes no");
        assertThat(benchmark("send --duration soon").failure(2)).contains("--duration takes a time");
        assertThat(benchmark("pull --once --topic absent").failure(1)).contains("topic absent does not exist");
    }

    private static JSONObject result(String words) {
        return benchmark(words + " --json").objects().get(0);
    }

    private static Outcome benchmark(String words) {
        return broker.run(BenchmarkMain::new, FakeTerminal.piped(), words);
    }
}
