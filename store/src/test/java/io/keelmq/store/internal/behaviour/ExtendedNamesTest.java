package io.keelmq.store.internal.behaviour;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.alibaba.fastjson2.JSONObject;
import io.keelmq.commitlog.internal.disk.OffsetFileName;
import io.keelmq.commitlog.internal.disk.SystemDisk;
import io.keelmq.message.internal.MessageProperties;
import io.keelmq.message.internal.Names;
import io.keelmq.message.internal.RecordView;
import io.keelmq.store.internal.StoreTask;
import io.keelmq.store.internal.delivery.PopQuery;
import io.keelmq.store.internal.delivery.PopResult;
import io.keelmq.store.internal.offline.OfflineHandBack;
import io.keelmq.store.internal.offline.VerifyReport;
import io.keelmq.store.internal.read.ReadFilter;
import io.keelmq.store.internal.state.GroupConfig;
import io.keelmq.store.internal.state.OffsetKey;
import io.keelmq.store.internal.state.TopicConfig;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests topic and group names that RocketMQ does not allow, from the first send to retention and the hand-back. */
class ExtendedNamesTest extends OfflineTestBase {
    private static final long MINUTE = 60_000;

    private static final List<String> NAMES = List.of(
            "orders.eu",
            "Orders.EU",
            ".",
            "..",
            "../../outside",
            "/",
            "a\\b",
            "a\\5cb",
            "a@b",
            "@b",
            "a b",
            "a+b",
            "a",
            "\0\1\2\n\"",
            "$ref",
            "@type",
            "~1",
            "=",
            "n".repeat(255),
            "订".repeat(85),
            "+".repeat(255),
            "\uD83D\uDE00",
            "é",
            "e\u0301");

    private void createTopicsAndGroups() throws IOException {
        rig.open();
        for (String name : NAMES) {
            rig.store.metadata().putTopic(TopicConfig.of(name, 1));
            rig.store.metadata().putGroup(GroupConfig.fromJson(JSONObject.of("groupName", name, "retryMaxTimes", 1)));
            rig.send(name, 0);
            rig.send(name, 0);
        }
    }

    private void assertAllThere() throws IOException {
        rig.assertAllServed();
        assertThat(rig.store.metadata().topics())
                .extracting(TopicConfig::name)
                .containsExactlyInAnyOrderElementsOf(NAMES);
        assertThat(rig.store.metadata().groups())
                .extracting(GroupConfig::name)
                .containsExactlyInAnyOrderElementsOf(NAMES);
        assertThat(rig.store.offsets().all().keySet())
                .isEqualTo(
                        NAMES.stream().map(name -> new OffsetKey(name, name, 0)).collect(Collectors.toSet()));
        assertThat(rig.store.counters().repairs()).isZero();
    }

    private List<RecordView> pop(String group, String topic) throws IOException {
        rig.run(StoreTask.DISPATCH);
        PopQuery query = new PopQuery(group, topic, -1, 32, 1 << 20, MINUTE, true, false, "", ReadFilter.ALL);
        return rig.store.delivery().pop(query).join().parts().stream()
                .flatMap(part -> part.messages().stream())
                .map(PopResult.Message::record)
                .toList();
    }

    private void restartFromTheLogAfter(long millis) throws IOException {
        rig.kill();
        rig.keepOnlyTheLog();
        rig.nowMillis += millis;
        rig.open().run(StoreTask.FIRE_TIMERS, StoreTask.FIRE_TIMERS);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anyNameSurvivesRestartVerifyAndRebuildInAFolderOfItsOwn(boolean diskIgnoresCase) throws IOException {
        rig.faults.ignoresCase = diskIgnoresCase;
        createTopicsAndGroups();
        NAMES.forEach(name -> rig.store.offsets().commit(name, name, 0, 1));
        rig.stop();

        assertThat(SystemDisk.INSTANCE.list(rig.root.getParent())).containsExactly("store");
        assertThat(SystemDisk.INSTANCE.list(rig.root.resolve("consumequeue")).stream()
                        .map(name -> name.toLowerCase(Locale.ROOT)))
                .hasSameSizeAs(NAMES)
                .doesNotHaveDuplicates()
                .allMatch(folder -> folder.matches("a|=[a-z0-9._-]{66,105}"));
        VerifyReport report = verify();
        assertThat(report.problems()).isEmpty();
        assertThat(report.queues()).isEqualTo(NAMES.size());
        rig.open();
        assertAllThere();

        rig.stop();
        rig.keepOnlyTheLog();
        rebuild();
        assertHealthy();
        rig.open();
        assertAllThere();
    }

    @Test
    void eachGroupGetsItsOwnPopRetriesAndDeadLetters() throws IOException {
        createTopicsAndGroups();
        for (int attempt = 0; attempt < 2; attempt++) {
            for (String name : NAMES) {
                assertThat(pop(name, name))
                        .extracting(RecordView::reconsumeTimes)
                        .containsExactly(attempt, attempt);
            }
            restartFromTheLogAfter(MINUTE);
        }

        for (String name : NAMES) {
            assertThat(pop(name, name)).isEmpty();
            assertThat(pop("auditor", Names.deadLetterTopic(name)))
                    .extracting(letter -> letter.properties().name(MessageProperties.RETRY_TOPIC))
                    .containsExactly(name, name);
            assertThat(rig.store.delivery().resend(name, 0, false).join()).isTrue();
            assertThat(pop(name, name)).hasSize(1);
        }
        rig.stop();
        assertHealthy();
    }

    @Test
    void eachGroupGetsItsOwnPullRetries() throws IOException {
        createTopicsAndGroups();
        for (String name : NAMES) {
            long position = rig.sentTo(name, 0).get(0).position();
            assertThat(rig.store
                            .delivery()
                            .sendBack(GroupConfig.of(name), position, 1, 9)
                            .join())
                    .isTrue();
        }
        restartFromTheLogAfter(MINUTE);

        for (String name : NAMES) {
            assertThat(rig.consume(Names.retryTopic(name), 0, null))
                    .extracting(TestStore.Sent::body)
                    .containsExactly(rig.sentTo(name, 0).get(0).body());
        }
    }

    @Test
    void deletingATopicLeavesTheLeasesOfAGroupWithASimilarName() throws IOException {
        createTopicsAndGroups();
        assertThat(pop("b", "a")).hasSize(2);
        rig.store.metadata().deleteTopic("@b");
        restartFromTheLogAfter(MINUTE);

        assertThat(pop("b", "a")).hasSize(2);
    }

    @Test
    void queueFilesKeepTheOffsetsOfLostRecordsFromBeingReused() throws IOException {
        rig.open().store.metadata().putTopic(TopicConfig.of("a/b", 1));
        rig.send("a/b", 0);
        long lostFrom = rig.send("a/b", 0).position();
        rig.stop();
        rig.changeLog(lostFrom, TestStore.LOG_FILE_BYTES, b -> 0);

        assertThat(rig.open().send("a/b", 0).offset()).isEqualTo(2);
    }

    @Test
    void aConfigFileThatRocketMqRewroteKeepsKnownTopicsAndAddsNoHostName() throws IOException {
        rig.open().store.metadata().putTopic(TopicConfig.of("a.b", 1));
        rig.send("a.b", 0);
        rig.stop();
        JSONObject table = JSONObject.of(
                "a.b",
                TopicConfig.of("a.b", 1).toJson(),
                "my.host",
                TopicConfig.of("my.host", 1).toJson());
        Files.writeString(
                rig.root.resolve("config/topics.json"),
                JSONObject.of("topicConfigTable", table).toString());

        assertThat(rig.open().store.metadata().topics()).containsExactly(TopicConfig.of("a.b", 1));
        rig.assertAllServed();
    }

    @Test
    void aTopicBlocksTheHandBackUntilItIsDeletedAndRetentionHasTakenItsRecords() throws IOException {
        rig.open().store.metadata().putTopic(TopicConfig.of("a/b", 1));
        rig.send("a/b", 0);
        rig.store.metadata().putGroup(GroupConfig.of("g.1"));
        rig.fill().stop();
        assertThat(obstacles()).singleElement().asString().contains("does not allow", "a/b");

        rig.open().store.metadata().deleteTopic("a/b");
        rig.stop();
        assertThat(SystemDisk.INSTANCE.list(rig.root.resolve("consumequeue"))).containsExactly("audit", "orders");
        assertThat(obstacles()).singleElement().asString().contains("a/b");

        expireOldFiles();
        rig.stop();
        assertThat(((OfflineHandBack.Done) handBack()).ignoredByRocketMq())
                .singleElement()
                .asString()
                .contains("g.1");
    }

    @Test
    void unacknowledgedMessagesOfSuchAGroupBlockTheHandBack() throws IOException {
        rig.open().store.metadata().putTopic(TopicConfig.of("orders", 1));
        rig.send("orders", 0);
        assertThat(pop("g.1", "orders")).hasSize(1);
        rig.stop();

        assertThat(obstacles()).singleElement().asString().contains("g.1", "retry topic");
    }

    @Test
    void retentionDeletesQueueFilesAndKeepsLeases() throws IOException {
        String name = "订".repeat(85);
        rig.open().store.metadata().putTopic(TopicConfig.of(name, 1));
        rig.send(name, 0);
        assertThat(pop(name, name)).hasSize(1);
        for (int i = 0; i < 400; i++) {
            rig.send(name, 0);
        }
        expireOldFiles();

        assertThat(rig.store.reader().minOffset(name, 0)).isGreaterThan(300);
        assertThat(rig.filesUnder("consumequeue"))
                .filteredOn(file -> file.toString().contains("=___"))
                .extracting(file -> file.getFileName().toString())
                .containsExactly(OffsetFileName.of(300 * 20), "topic");
        restartFromTheLogAfter(0);
        assertThat(pop(name, name).get(0).reconsumeTimes()).isEqualTo(1);
        rig.stop();
        assertHealthy();
    }

    @Test
    void aNameThatIsTooLongOrNotUnicodeIsRefused() throws IOException {
        rig.open();
        for (String name : List.of("订".repeat(85) + "x", "\uD83D")) {
            assertThatThrownBy(() -> TopicConfig.of(name, 1)).isInstanceOf(IllegalArgumentException.class);
            assertThatThrownBy(() -> rig.store.metadata().putGroup(GroupConfig.of(name)))
                    .isInstanceOf(IllegalArgumentException.class);
        }
    }

    private void expireOldFiles() throws IOException {
        rig.close();
        rig.nowMillis += Duration.ofDays(4).toMillis();
        rig.open().store.monitor().retention().ignoreHourOnce();
        rig.run(StoreTask.EXPIRE, StoreTask.DELETE_FILE);
    }
}
