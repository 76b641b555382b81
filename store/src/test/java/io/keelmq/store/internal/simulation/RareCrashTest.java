package io.keelmq.store.internal.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keelmq.commitlog.internal.disk.DiskFile;
import io.keelmq.commitlog.internal.disk.OffsetFileName;
import io.keelmq.message.internal.MessageDraft;
import io.keelmq.store.internal.MessageStore;
import io.keelmq.store.internal.StoreTask;
import io.keelmq.store.internal.append.AppendBatch;
import io.keelmq.store.internal.config.FileSizes;
import io.keelmq.store.internal.config.FlushMode;
import io.keelmq.store.internal.config.FlushPolicy;
import io.keelmq.store.internal.config.RetentionPolicy;
import io.keelmq.store.internal.config.StoreConfig;
import io.keelmq.store.internal.delivery.PopQuery;
import io.keelmq.store.internal.read.ReadFilter;
import io.keelmq.store.internal.state.PendingRecord;
import io.keelmq.store.internal.state.TopicConfig;
import io.keelmq.store.internal.support.StorePaths;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** Tests scripted crash sequences that random seeds reach too rarely. */
class RareCrashTest {
    private static final int FILE_BYTES = 4096;
    private static final StoreConfig CONFIG = StoreConfig.defaults(
                    Path.of("/data/store").toAbsolutePath())
            .with(new FileSizes(FILE_BYTES, 24, 7, 8))
            .with(FlushPolicy.DEFAULT.withMode(FlushMode.ASYNC_FLUSH))
            .with(new RetentionPolicy(
                    Duration.ofDays(3), Set.of(4), ZoneOffset.UTC, 2 * FILE_BYTES, 75, 100, Duration.ofSeconds(10)));

    private SimulatedMachine machine = new SimulatedMachine(new SeededRandom(0), SimulatedMachine.Sabotage.NONE);
    private SimulatedDisk disk;
    private MessageStore store;

    @Test
    void aStoreWhoseFirstStartWasKilledSurvivesAPowerCut() throws IOException {
        for (int seed = 0; seed < 200; seed++) {
            machine = new SimulatedMachine(new SeededRandom(seed), SimulatedMachine.Sabotage.NONE);
            disk = new SimulatedDisk(machine);
            assertThat(diesAfter(seed % 10, this::open)).isTrue();
            restart();
            store.metadata().putTopic(TopicConfig.of("orders", 1));

            machine.losePower();
            restart();

            assertThat(store.metadata().topic("orders")).as("seed " + seed).isNotNull();
        }
    }

    @Test
    void aNewStoreHasACheckpointBeforeItsFirstMessage() throws IOException {
        restart();

        assertThat(disk.exists(new StorePaths(CONFIG.root()).checkpoint())).isTrue();
    }

    @Test
    void aCheckpointThatAStartHasUsedOutlastsAPowerCut() throws IOException {
        for (int seed = 0; seed < 600; seed++) {
            machine = new SimulatedMachine(new SeededRandom(seed), SimulatedMachine.Sabotage.NONE);
            disk = new SimulatedDisk(machine);
            var unused = diesAfter(seed % 60, this::open);
            restart();

            machine.losePower();

            assertThat(machine.find(new StorePaths(CONFIG.root()).checkpoint()))
                    .as("seed " + seed)
                    .isNotNull();
        }
    }

    @Test
    void aDeletedTopicStaysDeletedWhereverExpiryCrashes() throws IOException {
        boolean died = true;
        for (int changes = 0; died; changes++) {
            machine = new SimulatedMachine(new SeededRandom(changes), SimulatedMachine.Sabotage.NONE);
            restart();
            store.metadata().putTopic(TopicConfig.of("gone", 1));
            store.step(StoreTask.CHECKPOINT);
            store.metadata().deleteTopic("gone");
            fillFiles();
            died = diesAfter(changes, () -> store.step(StoreTask.EXPIRE));
            restart();
            deleteExpiredFiles();

            tearTheTail(); // damage makes recovery consult config/
            disk.delete(new StorePaths(CONFIG.root()).checkpoint());
            restart();

            assertThat(store.metadata().topic("gone"))
                    .as("crash after " + changes)
                    .isNull();
        }
    }

    @Test
    void expiredIndexFilesAreNotReportedAsMissing() throws IOException {
        restart();
        fillFiles();
        store.step(StoreTask.EXPIRE);

        restart();
        store.step(StoreTask.REPAIR);

        assertThat(store.reader().minOffset("orders", 0)).isPositive();
        assertThat(store.counters().repairs()).isZero();
    }

    @Test
    void aGroupThatCouldNotBeDeletedKeepsItsNewestCommit() throws IOException {
        restart();
        fillFiles();
        String group = "g".repeat(200);
        store.offsets().commit(group, "orders", 0, 7);
        machine.space.leave(0);

        assertThatThrownBy(() -> {
                    for (int i = 0; i < 100; i++) { // until the last page is used up
                        store.offsets().commit(group, "orders", 0, 7);
                        store.metadata().deleteGroup(group, true);
                    }
                })
                .hasMessageContaining("No space left");

        assertThat(store.offsets().committed(group, "orders", 0)).hasValue(7);
    }

    @Test
    void anInvalidLeaseStaysInvalidAfterItsOffsetRecordHasExpired() throws IOException {
        restart();
        store.metadata().putTopic(TopicConfig.of("jobs", 1));
        store.metadata().putTopic(TopicConfig.of("orders", 1));
        append("jobs", 3);
        popOne();
        while (store.monitor().log().written() < FILE_BYTES) {
            append("orders", 1);
        }
        long lostLease = store.monitor().log().written();
        popOne();
        popOne();
        try (DiskFile file = disk.openOrCreate(CONFIG.logDirectory().resolve(OffsetFileName.of(FILE_BYTES)))) {
            file.write(ByteBuffer.allocate(64), lostLease - FILE_BYTES);
        }
        restart();
        assertThat(store.monitor().pendingCount(PendingRecord.LEASES)).isEqualTo(1);
        while (store.monitor().log().start() == 0) {
            append("orders", 1);
            store.step(StoreTask.EXPIRE);
            store.step(StoreTask.DELETE_FILE);
        }
        disk.delete(new StorePaths(CONFIG.root()).checkpoint());

        restart();

        assertThat(store.monitor().log().start()).isEqualTo(FILE_BYTES);
        assertThat(store.monitor().pendingCount(PendingRecord.LEASES)).isEqualTo(1);
    }

    private void popOne() throws IOException {
        store.step(StoreTask.DISPATCH);
        assertThat(store.delivery()
                        .pop(new PopQuery("workers", "jobs", 0, 1, 1 << 20, 60_000, true, false, "", ReadFilter.ALL)))
                .isCompletedWithValueMatching(popped -> popped.parts().size() == 1);
    }

    private void restart() throws IOException {
        disk = new SimulatedDisk(machine);
        open();
    }

    private void open() throws IOException {
        store = MessageStore.openStepped(CONFIG, disk, machine, (activity, done, total) -> {});
    }

    private boolean diesAfter(int changes, BrokerProcess.Call call) throws IOException {
        disk.faults.dieAfter(changes);
        try {
            call.run();
        } catch (FaultPlan.Crash expected) {
            return true;
        }
        return false;
    }

    private void fillFiles() throws IOException {
        store.metadata().putTopic(TopicConfig.of("orders", 1));
        append("orders", 40);
    }

    private void append(String topic, int count) throws IOException {
        AppendBatch batch = store.appender().newBatch();
        MessageDraft message = new MessageDraft().body(new byte[400]);
        message.properties().addAll(Map.of("KEYS", "key"));
        for (int i = 0; i < count; i++) {
            batch.begin(store.metadata().topic(topic), 0);
            batch.add(message);
        }
        assertThat(store.appender().append(batch)).isCompleted();
    }

    private void deleteExpiredFiles() throws IOException {
        for (boolean more = true; more; ) {
            more = store.step(StoreTask.DELETE_FILE);
        }
    }

    private void tearTheTail() throws IOException {
        long lastStart = OffsetFileName.list(disk, CONFIG.logDirectory()).stream()
                .max(Long::compare)
                .orElseThrow();
        try (DiskFile file = disk.openOrCreate(CONFIG.logDirectory().resolve(OffsetFileName.of(lastStart)))) {
            file.write(ByteBuffer.wrap(new byte[] {1}), FILE_BYTES - 1);
        }
    }
}
