package io.keelmq.tools.internal.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.alibaba.fastjson2.JSON;
import com.alibaba.fastjson2.JSONObject;
import io.keelmq.commitlog.internal.disk.DiskOperations;
import io.keelmq.commitlog.internal.disk.SystemDisk;
import io.keelmq.message.internal.Header;
import io.keelmq.message.internal.MessageDraft;
import io.keelmq.store.internal.MessageStore;
import io.keelmq.store.internal.append.AppendBatch;
import io.keelmq.store.internal.config.StoreConfig;
import io.keelmq.store.internal.state.LeaseBlock;
import io.keelmq.store.internal.state.OffsetKey;
import io.keelmq.store.internal.state.ResetFence;
import io.keelmq.store.internal.state.StateChange;
import io.keelmq.store.internal.state.TopicConfig;
import io.keelmq.store.internal.state.TransactionCheck;
import io.keelmq.store.internal.state.ValueKey;
import io.keelmq.tools.internal.FakeTerminal;
import io.keelmq.tools.internal.LiveBroker.Outcome;
import io.keelmq.tools.internal.Tool;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests the commands of {@code store.sh}: their output, exit codes and effects on a store. */
class StoreToolTest {
    private static final String HOSTILE = "a\033[2J\nmessage topic=\"forged\" \u009b\u202e";
    private static final byte[] BINARY = {(byte) 0xFF, 0, 1};
    private static final String LONG = "x".repeat(200);

    @TempDir
    Path root;

    private List<Long> positions;

    @BeforeEach
    void fill() throws IOException {
        positions = FilledStore.write(
                root, List.of("first".getBytes(UTF_8), HOSTILE.getBytes(UTF_8), BINARY, LONG.getBytes(UTF_8)));
    }

    private Outcome run(FakeTerminal fake, String words) {
        String[] args = Stream.concat(Stream.of("--store", root.toString()), Stream.of(words.split(" ", -1)))
                .toArray(String[]::new);
        return new Outcome(Tool.run(new StoreMain(fake.terminal()), fake.terminal(), args), fake.out(), fake.err());
    }

    private Outcome run(String words) {
        return run(FakeTerminal.piped(), words);
    }

    @Test
    void aHandBackPrintsRocketMqsSettingsOrItsObstacles() throws IOException {
        assertThat(run("hand-back").lines())
                .contains("Start RocketMQ 4.9 or 5 with:", "  mappedFileSizeCommitLog=8192");
        assertThat(run("hand-back --json").objects().get(0))
                .containsEntry("handedBack", true)
                .containsEntry("timers", 0);

        FilledStore.damage(root, positions.get(1));

        Outcome refused = run("hand-back");
        assertThat(refused.failure(1)).contains("was not handed back");
        assertThat(refused.out()).contains("Obstacles:", "no valid record");
    }

    @Test
    void aHealthyStorePasses() {
        assertThat(run("verify").lines()).endsWith("The store is sound.");
        assertThat(run("verify --json").objects())
                .singleElement()
                .satisfies(json -> assertThat(json)
                        .containsEntry("sound", true)
                        .containsEntry("messages", 4)
                        .containsEntry("queues", 1)
                        .containsEntry("problemCount", 0));
    }

    @Test
    void aReplicaIsNotAdvisedToRunCommandsThatRefuseIt() throws IOException {
        FilledStore.damage(root, positions.get(1));
        Files.createDirectories(root.resolve("keel/raft"));

        assertThat(run("verify").out()).contains("delete keel/checkpoint").doesNotContain("store.sh repair");
    }

    @Test
    void damageFailsWithItsFileAndPosition() throws IOException {
        long position = positions.get(1);
        Path file = FilledStore.damage(root, position);

        Outcome text = run("verify");
        Outcome json = run("verify --json");

        assertThat(text.exitCode()).isEqualTo(1);
        assertThat(text.out()).startsWith(file + " at byte " + position + ": ").contains("run store.sh repair");
        assertThat(json.exitCode()).isEqualTo(1);
        assertThat(JSON.parseObject(json.out()).getJSONArray("problems").getJSONObject(0))
                .containsEntry("file", file.toString())
                .containsEntry("byte", (int) position)
                .containsEntry("remedy", "repair");
    }

    @Test
    void aRepairShowsItsPlanAndChangesNothingWithoutConsent() throws IOException {
        Path file = FilledStore.damage(root, positions.get(1));
        byte[] log = Files.readAllBytes(file);
        byte[] checkpoint = Files.readAllBytes(root.resolve("keel/checkpoint"));

        Outcome unasked = run("repair");
        Outcome declined = run(FakeTerminal.typing("n\n"), "repair");

        assertThat(unasked.failure(1)).endsWith("add --yes to go ahead");
        assertThat(unasked.out()).contains("The repair will:", "in 1 place");
        assertThat(declined.exitCode()).isEqualTo(1);
        assertThat(declined.err()).contains("nothing was changed");
        assertThat(file).hasBinaryContent(log);
        assertThat(root.resolve("keel/checkpoint")).hasBinaryContent(checkpoint);
        assertThat(root.resolve("keel/damaged")).doesNotExist();

        assertThat(run(FakeTerminal.typing("y\n"), "repair").lines()).endsWith("The store is sound.");
        assertThat(run("dump queue --json").objects())
                .extracting(entry -> entry.getString("type"))
                .containsExactly("entry", "reserved", "entry", "entry");
    }

    @Test
    void aRepairInJsonIsThePlanAndThenTheResult() throws IOException {
        FilledStore.damage(root, positions.get(1));

        List<JSONObject> responses = run("repair --yes --json").objects();

        assertThat(responses)
                .extracting(json -> json.get("sound"), json -> json.get("changed"))
                .containsExactly(tuple(false, false), tuple(true, true));
        assertThat(responses.get(0).getJSONArray("plan")).hasSize(4);
        assertThat(Path.of(responses.get(1).getJSONArray("saved").getString(0))).isNotEmptyFile();
        assertThat(run("repair --json").objects().get(0)).containsEntry("changed", false);
    }

    @Test
    void aRebuildBringsBackTheQueues() throws IOException {
        DiskOperations.deleteTree(SystemDisk.INSTANCE, root.resolve("consumequeue"));
        assertThat(run("verify").exitCode()).isEqualTo(1);

        assertThat(run("rebuild").lines()).endsWith("The store is sound.");

        assertThat(run("dump queue -t orders -q 0 --json").objects())
                .extracting(entry -> entry.getLong("position"))
                .isEqualTo(positions);
    }

    @Test
    void theLogIsDecodedWithItsControlRecords() {
        List<JSONObject> records = run("dump log --json").objects();

        assertThat(records)
                .extracting(json -> json.getString("type"))
                .containsSubsequence("run-start", "changes", "message", "run-stop");
        assertThat(records.toString()).contains("putTopic", "putGroup", "putOffset", "queueBounds");
        List<JSONObject> messages = run("dump log -t orders --json").objects();
        assertThat(messages).extracting(json -> json.getString("body")).containsExactly("first", HOSTILE, null, LONG);
        assertThat(Base64.getDecoder().decode(messages.get(2).getString("bodyBase64")))
                .isEqualTo(BINARY);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", " --full", " --json"})
    void aBodyCannotSteerTheTerminalOrForgeALine(String option) {
        assertThat(run("dump log -t orders" + option).lines())
                .hasSize(4)
                .allSatisfy(line -> assertThat(line).doesNotContain("\033", "\u009b", "\u202e", "topic=\"forged\""));
    }

    @Test
    void aLongBodyIsShortenedUnlessFullIsGiven() {
        assertThat(run("dump log").out()).doesNotContain(LONG).contains("x...");
        assertThat(run("dump log --full").out()).contains(LONG);
    }

    @Test
    void aDumpKeepsToItsRangeAndShowsDamage() throws IOException {
        FilledStore.damage(root, positions.get(2));

        assertThat(run("dump log --json --from " + positions.get(1) + " --to " + positions.get(3))
                        .objects())
                .extracting(json -> json.getString("type"), json -> json.getLong("position"))
                .containsExactly(tuple("message", positions.get(1)), tuple("damage", positions.get(2)));
        assertThat(run("dump queue --from 1 --limit 2 --json").objects())
                .extracting(json -> json.getLong("offset"))
                .containsExactly(1L, 2L);
    }

    @Test
    void aQueueEndsAtItsLastEntry() {
        assertThat(run("dump queue").lines())
                .hasSize(4)
                .allMatch(line -> line.startsWith("entry topic=orders queue=0 "));
    }

    @Test
    void theIndexIsSearchedByKey() {
        assertThat(run("dump index -t orders -k k2 --json").objects())
                .extracting(json -> json.getString("type"), json -> json.getLong("position"))
                .containsExactly(tuple("header", null), tuple("entry", positions.get(2)));
    }

    @ParameterizedTest
    @ValueSource(strings = {"verify", "dump log", "rebuild", "repair --yes"})
    void aStoreInUseIsRefused(String command) throws IOException {
        try (MessageStore unused = MessageStore.open(StoreConfig.defaults(root))) {
            assertThat(run(command).failure(1)).contains("is in use");
        }
    }

    @Test
    void aFolderThatIsNoStoreStaysEmpty(@TempDir Path empty) {
        root = empty;

        assertThat(run("rebuild").failure(1)).contains("is not a store");

        assertThat(empty).isEmptyDirectory();
    }

    @ParameterizedTest
    @CsvSource({
        "dump log --key k, 2, --key is for dump index",
        "dump index --key k, 2, give --topic with --key",
        "dump log --from 5 --to 4, 2, --to",
        "dump queue -t other, 1, no files of such a queue",
        "verify --log-file-size 1M, 1, have 8192 bytes"
    })
    void aUsageErrorIsOneLine(String command, int exitCode, String reason) {
        assertThat(run(command).failure(exitCode)).contains(reason);
    }

    @Test
    void dumpsEmptyAndNullBodiesBinaryFieldsAndExtendedNames() throws IOException {
        try (MessageStore store = MessageStore.open(StoreConfig.defaults(root))) {
            AppendBatch batch = store.appender().newBatch();
            batch.begin(store.metadata().createTopicIfAbsent(TopicConfig.of("../é", 1)), 0);
            batch.add(new MessageDraft().body(new byte[0]));
            batch.add(new MessageDraft().nullBody().key(BINARY).headers(List.of(new Header(BINARY, null))));
            store.appender().append(batch).join();
        }

        assertThat(run("dump log -t ../é --json").objects())
                .extracting(json -> json.get("body"), json -> json.get("keyBase64"), json -> json.getString("headers"))
                .containsExactly(tuple("", null, null), tuple(null, "/wAB", "[{\"nameBase64\":\"/wAB\"}]"));
        assertThat(run("dump queue -t ../é").lines()).hasSize(2);
    }

    @Test
    void dumpsEveryKindOfStateChange() throws IOException {
        OffsetKey key = new OffsetKey("billing", "orders", 0);
        List<LeaseBlock> leases = LeaseBlock.of(new long[] {0}, 1, 2, true);
        try (MessageStore store = MessageStore.open(StoreConfig.defaults(root))) {
            store.appender()
                    .appendChanges(
                            List.of(
                                    new StateChange.PutSetting("fileReservedTime", "1", 1, ""),
                                    new StateChange.PutTopicBan("billing", "orders", true),
                                    new StateChange.PutResetFence(key, ResetFence.NONE),
                                    new StateChange.PutTransactionCheck(1, new TransactionCheck(0, 1, 0)),
                                    new StateChange.PutValue(new ValueKey("space", "key"), "value"),
                                    new StateChange.StartLeases(new StateChange.AdvanceOffset(key, 0, 1), leases),
                                    new StateChange.ExtendLease(key, leases.get(0)),
                                    new StateChange.PutLeases(key, leases.get(0)),
                                    new StateChange.EndLeases(key, 64, 0b101),
                                    new StateChange.ClockJump(0),
                                    new StateChange.Copied(0, 0)),
                            true)
                    .join();
        }

        assertThat(run("dump log").out())
                .contains(
                        "putSetting",
                        "putTopicBan",
                        "putResetFence",
                        "putTransactionCheck",
                        "putValue",
                        "startLeases",
                        "extendLease",
                        "putLeases",
                        "[64,66]",
                        "clockJump",
                        "copied");
    }
}
