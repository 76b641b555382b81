package io.keelmq.store.internal.behaviour;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.keelmq.commitlog.internal.disk.OffsetFileName;
import io.keelmq.store.internal.offline.Problem;
import io.keelmq.store.internal.offline.SizeOverrides;
import io.keelmq.store.internal.state.StateChange;
import io.keelmq.store.internal.state.TagsCode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Tests opening stores that RocketMQ wrote.
 *
 * <p>In each plain fixture, RocketMQ stored 30 and 5 messages in the two queues of "orders", one delayed message, two
 * messages in the topic "gone", which it then deleted, and the group "billing" with 7 retries at offset 12.
 *
 * <p>In the "after-keelmq" fixtures, KeelMQ then added the topics "ours" and "doomed", the group "audit" and 15 more
 * orders. RocketMQ then deleted "doomed" and "audit", added the topic "theirs" and a queue to "orders", sent more, and
 * gave "billing" 9 retries and offset 47.
 */
class MigrationTest extends OfflineTestBase {
    private void unpack(String name) throws IOException {
        Fixtures.unpack(name, rig.root);
        given = Fixtures.SIZES;
    }

    private void assertServes(String topic, int queueId, int from, int to) throws IOException {
        List<TestStore.Sent> messages = rig.consume(topic, queueId, null);
        assertThat(messages)
                .extracting(TestStore.Sent::offset)
                .isEqualTo(LongStream.range(from, to).boxed().toList());
        for (TestStore.Sent message : messages) {
            assertThat(message.body()).isEqualTo(topic + "-" + queueId + "-" + message.offset());
            assertThat(rig.byKey(topic, message.body())).contains(message);
        }
    }

    private void assertBilling(int retries, long offset) {
        assertThat(rig.store.metadata().group("billing").toJson()).containsEntry("retryMaxTimes", retries);
        assertThat(rig.store.offsets().committed("billing", "orders", 0)).hasValue(offset);
    }

    private void assertImported() throws IOException {
        assertThat(rig.store.metadata().topic("orders").config().queues()).isEqualTo(2);
        assertServes("orders", 0, 0, 30);
        assertServes("orders", 1, 0, 5);
        assertThat(rig.consume("orders", 0, hash -> hash == "tag1".hashCode())).hasSize(10);
        assertThat(rig.consume(TagsCode.DELAY_TOPIC, 17, null)).hasSize(1);
        assertThat(rig.store.metadata().topic("gone")).isNull();
        assertBilling(7, 12);
    }

    private void assertImportedAgain() throws IOException {
        assertServes("orders", 0, 0, 50);
        assertServes("orders", 2, 0, 2);
        assertServes("ours", 0, 0, 4);
        assertServes("theirs", 0, 0, 3);
        assertThat(rig.store.metadata().topic("orders").config().queues()).isEqualTo(3);
        assertThat(rig.store.metadata().topic("doomed")).isNull();
        assertThat(rig.store.metadata().group("audit")).isNull();
        assertBilling(9, 47);
    }

    @ParameterizedTest
    @ValueSource(strings = {"4.9.7", "5.5.0"})
    void aStoreOfRocketMqOpensInPlaceAndFromThenOnItsLogSuffices(String version) throws IOException {
        unpack(version);
        assertHealthy();

        rig.open();
        assertImported();
        rig.kill();
        rig.keepOnlyTheLog();

        rig.open();
        assertImported();
        assertThat(rig.send("orders", 0).offset()).isEqualTo(30);
        rig.stop();
        given = SizeOverrides.NONE;
        assertHealthy();
    }

    @ParameterizedTest
    @CsvSource({"4.9.7, false", "4.9.7, true", "5.5.0, false", "5.5.0, true"})
    void whatRocketMqChangedInBetweenIsKept(String version, boolean rebuilt) throws IOException {
        unpack(version + "-after-keelmq");
        assertHealthy();
        if (rebuilt) {
            rebuild();
        }

        rig.open();
        assertImportedAgain();
        rig.stop();
        assertHealthy();

        rig.keepOnlyTheLog();
        rig.open();
        assertImportedAgain();
    }

    @ParameterizedTest
    @ValueSource(strings = {"4.9.7", "5.5.0"})
    void aQueueWhoseMessagesHaveAllExpiredKeepsItsEnd(String version) throws IOException {
        unpack(version + "-after-keelmq");
        Files.delete(rig.logFile(0));
        Files.delete(rig.root.resolve("commitlog").resolve(OffsetFileName.of(8192)));
        rig.delete("keel");

        rig.open();

        assertThat(rig.consume("orders", 1, null)).isEmpty();
        assertThat(rig.send("orders", 1).offset()).isEqualTo(5);
        assertServes("theirs", 0, 0, 3);
        rig.stop();
        given = SizeOverrides.NONE;
        assertHealthy();
    }

    @ParameterizedTest
    @CsvSource({
        "commitlog/00000000000000000000, 600, 508",
        "commitlog/00000000000000000000, 528, 508",
        "consumequeue/orders/0/00000000000000000400, 47, 40",
        "config/subscriptionGroup.json, 0, -1"
    })
    void damageToAStoreOfRocketMqIsNamedAndRepaired(String name, int at, long named) throws IOException {
        unpack("5.5.0");
        rig.delete("config/subscriptionGroup.json.bak");
        flip(rig.root.resolve(name), at);

        assertThat(verify().problems())
                .extracting(Problem::file, Problem::atByte)
                .containsExactly(tuple(rig.root.resolve(name), named));

        repair();
        assertHealthy();
        assertThat(rig.open().consume("orders", 0, null)).hasSize(name.startsWith("commitlog") ? 29 : 30);
    }

    /** Edits a config file of RocketMQ's. */
    private void edit(String file, String regex, String replacement) throws IOException {
        Path path = rig.root.resolve("config").resolve(file);
        String before = Files.readString(path);
        String after = before.replaceFirst(regex, replacement);
        assertThat(after).isNotEqualTo(before);
        Files.writeString(path, after);
    }

    @ParameterizedTest
    @ValueSource(strings = {"4.9.7", "5.5.0", "5.5.0-after-keelmq"})
    void aTopicThatRocketMqCreatedAgainIsEmptyUntilItsFirstNewMessage(String name) throws IOException {
        unpack(name);
        rig.delete("consumequeue/orders");
        if (name.startsWith("5")) {
            edit("consumerOffset.json", "orders@billing", "elsewhere@billing");
        }

        for (int pass = 0; pass < 2; pass++) {
            rig.open();
            assertThat(rig.consume("orders", 0, null)).isEmpty();
            assertThat(rig.byKey("orders", "orders-0-3")).isEmpty();
            assertThat(rig.store.offsets().committed("billing", "orders", 0).orElse(0))
                    .isZero();
            rig.kill();
            rig.keepOnlyTheLog();
        }
        assertThat(rig.open().send("orders", 0).offset()).isZero();
    }

    @Test
    void aRecreatedTopicIsEmptyEvenIfRocketMqWroteNoRecord() throws IOException {
        unpack("4.9.7");
        byte[] rocketMqsTopics = Files.readAllBytes(rig.root.resolve("config/topics.json"));
        rig.open().stop();
        Files.write(rig.root.resolve("config/topics.json"), rocketMqsTopics);
        rig.delete("consumequeue/orders");

        assertThat(rig.open().consume("orders", 0, null)).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"consumequeue", "consumequeue/orders"})
    void queuesThatWereOnlyLostAreRebuilt(String folder) throws IOException {
        unpack("5.5.0");
        rig.delete(folder);

        rig.open();

        assertImported();
    }

    @Test
    void aGroupsBanOnATopicIsKeptAndWrittenBack() throws IOException {
        unpack("5.5.0");
        edit(
                "subscriptionGroup.json",
                "\"forbiddenTable\":\\{\\s*}",
                "\"forbiddenTable\":{\"billing\":{\"orders\":4,\"audit\":2}}");
        rig.open().kill();
        rig.keepOnlyTheLog();

        assertThat(rig.open().store.metadata().bans().all())
                .containsExactly(new StateChange.PutTopicBan("billing", "orders", true));

        rig.stop();
        assertThat(rig.root.resolve("config/subscriptionGroup.json"))
                .content()
                .contains("\"forbiddenTable\":{\"billing\":{\"orders\":4}}");
        given = SizeOverrides.NONE;
        assertHealthy();
    }

    /**
     * KeelMQ went on from "5.5.0-after-keelmq" with three messages in each queue of pair. RocketMQ deleted orders and
     * pair, created them again, and sent two messages to orders/1, then three to orders/2 and one to pair/0.
     */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aTopicThatRocketMqCreatedAgainHasExactlyItsNewMessages(boolean checkpointIsLost) throws IOException {
        unpack("5.5.0-topics-created-again");
        if (checkpointIsLost) {
            rig.delete("keel");
        }

        rig.open();

        assertServes("orders", 1, 0, 2);
        assertServes("orders", 2, 0, 3);
        assertServes("pair", 0, 0, 1);
        assertThat(rig.consume("orders", 0, null)).isEmpty();
        assertThat(rig.consume("pair", 1, null)).isEmpty();
    }
}
