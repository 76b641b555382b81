package io.keelmq.store.internal.behaviour;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelmq.commitlog.internal.disk.OffsetFileName;
import io.keelmq.commitlog.internal.disk.SystemDisk;
import io.keelmq.message.internal.RecordView;
import io.keelmq.store.internal.StoreTask;
import io.keelmq.store.internal.config.FlushMode;
import io.keelmq.store.internal.delivery.HandBack;
import io.keelmq.store.internal.offline.OfflineHandBack;
import io.keelmq.store.internal.rocketmq.RocketMqProgress;
import io.keelmq.store.internal.state.BrokerState;
import io.keelmq.store.internal.state.GroupConfig;
import io.keelmq.store.internal.state.PendingRecord;
import io.keelmq.store.internal.state.RequestMode;
import io.keelmq.store.internal.state.TagsCode;
import io.keelmq.store.internal.support.StorePaths;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests handing a store with pending messages back to RocketMQ, and taking it over again. */
class HandBackTest extends ReleasedStoreTestBase {
    private static final String TIMERS = "rmq_sys_wheel_timer";
    private static final String HALVES = "RMQ_SYS_TRANS_HALF_TOPIC";

    /**
     * Returns the messages that RocketMQ's files show as pending. The store must be open, and must not have run its
     * timer.
     */
    private List<String> pendingForRocketMq() throws IOException {
        BrokerState offsets = new BrokerState(FlushMode.ASYNC_FLUSH, List.of(), 0);
        RocketMqProgress files = new RocketMqProgress(SystemDisk.INSTANCE, new StorePaths(rig.root), offsets);
        return Stream.of(
                        from(TIMERS, 0, files.wheel().takenBefore()),
                        from(TagsCode.DELAY_TOPIC, 17, files.nextDelayed(17)),
                        from(
                                HALVES,
                                0,
                                rig.store
                                        .offsets()
                                        .committed("CID_RMQ_SYS_TRANS", HALVES, 0)
                                        .orElse(0)))
                .flatMap(List::stream)
                .toList();
    }

    private List<String> from(String topic, int queueId, long offset) throws IOException {
        return bodiesIn(topic, queueId).stream().skip(offset).toList();
    }

    @ParameterizedTest
    @CsvSource({"stopped, 1", "killed, 1", "stopped, 2"})
    void eachPendingMessageIsInRocketMqsFormOnce(String ending, int times) throws IOException {
        unpack(ending);
        rig.open();
        pass(Duration.ZERO);
        rig.store.metadata().putRequestMode(new RequestMode("workers", "jobs", true, 0));
        rig.stop();

        assertThat(((OfflineHandBack.Done) handBack()).pending()).isEqualTo(new HandBack.Counts(1, 1, 1, 3));
        for (int i = 1; i < times; i++) {
            assertThat(handBack()).isInstanceOf(OfflineHandBack.Done.class);
        }

        assertHealthy();
        assertThat(rig.root.resolve("config/messageRequestMode.json")).content().contains("\"mode\":\"POP\"");
        rig.open();
        assertThat(pendingForRocketMq()).containsExactly("timer", "level", "half");
        assertThat(IntStream.range(0, PendingRecord.KINDS).mapToLong(rig.store.monitor()::pendingCount))
                .containsOnly(0L);
        String retries = "%RETRY%workers_jobs";
        long committed = rig.store.offsets().committed("workers", retries, 0).orElseThrow();
        assertThat(rig.store.reader().maxOffset(retries, 0) - committed).isEqualTo(3);
        assertThat(RecordView.of(rig.store
                                .reader()
                                .copyRecords(TIMERS, 0, times - 1, 1)
                                .join()
                                .get(0))
                        .storeHost()
                        .toString())
                .startsWith("127.0.0.1");
    }

    @Test
    void keelMqImportsThemAgainAndMarksThemDoneForRocketMq() throws IOException {
        unpack("stopped");
        assertThat(handBack()).isInstanceOf(OfflineHandBack.Done.class);
        Files.createDirectories(rig.root.resolve("timerlog"));
        Files.writeString(rig.root.resolve("timerlog/00000000000000000000"), "points at the timer");
        Files.writeString(rig.root.resolve("timerwheel"), "points at the timer log");

        rig.open();
        pass(Duration.ZERO);

        assertThat(pendingForRocketMq()).isEmpty();
        assertThat(rig.root.resolve("timerlog")).doesNotExist();
        assertThat(rig.root.resolve("timerwheel")).doesNotExist();
        assertThat(popJobs()).containsExactlyInAnyOrder("leased", "retry-leased", "retry-unread", "unread");
        assertEachPendingOrderComesOnceAndNotEarly();
    }

    @Test
    void aCleanStopFinishesAStartedImport() throws IOException {
        unpack("stopped");
        assertThat(handBack()).isInstanceOf(OfflineHandBack.Done.class);

        assertThat(rig.open().store.step(StoreTask.FIRE_TIMERS)).isTrue();
        assertThat(pendingForRocketMq()).hasSize(3);
        rig.stop();

        assertThat(rig.root.resolve("config/consumerOffset.json"))
                .content()
                .contains(HALVES + "@CID_RMQ_SYS_TRANS\":{0:1}");
        rig.open();
        assertThat(pendingForRocketMq()).isEmpty();
    }

    @Test
    void aGroupDoesNotGetPurgedMessagesFromRocketMq() throws IOException {
        unpack("stopped");
        rig.open().store.metadata().purgeTopic("orders");
        rig.stop();

        assertThat(handBack()).isInstanceOf(OfflineHandBack.Done.class);

        assertThat(rig.root.resolve("config/consumerOffset.json")).content().contains("\"orders@billing\":{0:30}");
    }

    @Test
    void whatRocketMqWouldDropOrMisdeliverIsListedAndStaysPending() throws IOException {
        unpack("stopped");
        rig.open().store.metadata().putGroup(GroupConfig.of("workers_jobs"));
        rig.stop();
        rig.nowMillis += Duration.ofHours(25).toMillis();

        assertThat(obstacles())
                .satisfiesExactly(
                        half -> assertThat(half).contains("transaction HALF in the topic orders"),
                        retries -> assertThat(retries).contains("group workers has", "to the group workers_jobs"));

        rig.open();
        assertThat(pendingForRocketMq()).isEmpty();
        assertThat(IntStream.range(0, PendingRecord.KINDS).mapToLong(rig.store.monitor()::pendingCount))
                .containsExactly(2L, 1L, 2L);
    }

    @Test
    void damageBlocksTheHandBack() throws IOException {
        unpack("stopped");
        flip(rig.root.resolve("commitlog").resolve(OffsetFileName.of(0)), 3000);

        assertThat(obstacles()).anyMatch(obstacle -> obstacle.contains("no valid record"));
    }

    @Test
    void aStoreThatRocketMqHadLastIsLeftAlone() throws IOException {
        Fixtures.unpack("5.5.0-after-keelmq", rig.root);
        Map<Path, String> before = rig.fingerprint();

        assertThat(obstacles()).singleElement().asString().contains("start and stop KeelMQ");
        assertThat(rig.fingerprint()).isEqualTo(before);
    }
}
