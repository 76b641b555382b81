package io.keelmq.tools.internal.benchmark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.alibaba.fastjson2.JSON;
import com.alibaba.fastjson2.JSONObject;
import io.keelmq.broker.EmbeddedBroker;
import io.keelmq.client.internal.Client;
import io.keelmq.client.internal.admin.TopicSettings;
import io.keelmq.client.internal.connection.Futures;
import io.keelmq.client.internal.message.StoredMessage;
import io.keelmq.client.internal.pull.Pulled;
import io.keelmq.client.internal.route.BrokerEndpoint;
import io.keelmq.client.internal.route.TopicQueue;
import io.keelmq.tools.internal.FakeTerminal;
import io.keelmq.tools.internal.LiveBroker;
import io.keelmq.tools.internal.LiveBroker.Outcome;
import io.keelmq.tools.internal.Tool;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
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
    private static Client client;
    private static BrokerEndpoint endpoint;

    @BeforeAll
    static void start(@TempDir Path folder) throws IOException {
        broker = new LiveBroker(folder);
        client = broker.connect();
        endpoint = client.nameService().brokers().get(0);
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
        assertThat(client.groups().list(endpoint)).noneMatch(group -> group.startsWith("keelmq-bench-"));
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
        List<JSONObject> results = benchmark(
                        "send batch queues durable durable1 pull tail timer --messages 96 --once --json")
                .objects();

        assertThat(results)
                .extracting(result -> result.get("workload"))
                .containsExactly("send", "batch", "queues", "durable", "durable1", "pull", "tail", "timer");
        assertThat(results).allSatisfy(result -> {
            assertThat(result)
                    .containsEntry("messages", 96)
                    .containsEntry("acknowledged", 96)
                    .containsEntry("errors", 0)
                    .containsEntry("notes", List.of());
            assertThat(result.containsKey("readableAfterSeconds"))
                    .isEqualTo(!List.of("pull", "timer").contains(result.getString("workload")));
            JSONObject latency = result.getJSONObject("latencyMillis");
            assertThat(Stream.of("p50", "p99", "p999", "max")
                            .map(latency::getDouble)
                            .toList())
                    .isSorted()
                    .allMatch(millis -> millis > 0);
        });
        assertThat(client.topics().list(endpoint))
                .noneMatch(topic -> topic.name().startsWith("keelmq-bench-"));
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

        List<StoredMessage> stored = new ArrayList<>();
        for (TopicQueue queue : TopicQueue.range(endpoint, topic, 12)) {
            assertThat(Futures.await(client.offsets().end(queue))).isEqualTo(50);
            for (long offset = 0; offset < 50; ) {
                Pulled pulled = Futures.await(client.puller().pull("g", queue, offset, 32, "paid", Duration.ZERO));
                stored.addAll(pulled.messages());
                offset = pulled.nextOffset();
            }
        }
        assertThat(stored).hasSize(600).allMatch(message -> message.storedBody().stored().length == 50);
        assertThat(stored).extracting(StoredMessage::id).doesNotHaveDuplicates();
        assertThat(stored).extracting(StoredMessage::keys).doesNotHaveDuplicates();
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
        assertThat(client.topics().find(endpoint, "backlog")).contains(TopicSettings.of("backlog", 3));
    }

    @Test
    void durableWorkloadsAskForSyncFlush() throws IOException {
        benchmark("durable --topic forced --keep-topic --messages 1").lines();

        assertThat(client.topics().find(endpoint, "forced").orElseThrow().attributes())
                .containsEntry(TopicSettings.FLUSH, "SYNC_FLUSH");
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
                Client watcher = doomed.connect()) {
            running = CompletableFuture.supplyAsync(() ->
                    doomed.run(BenchmarkMain::new, FakeTerminal.piped(), "send -t T --rate 100 --duration 1h --json"));
            var queue = new TopicQueue(watcher.nameService().brokers().get(0), "T", 0);
            await().until(() -> Futures.await(watcher.offsets().end(queue)) > 0);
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
