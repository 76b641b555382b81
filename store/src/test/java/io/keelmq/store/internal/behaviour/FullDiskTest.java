package io.keelmq.store.internal.behaviour;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keelmq.commitlog.internal.disk.Disk;
import io.keelmq.message.internal.MessageDraft;
import io.keelmq.store.internal.StoreTask;
import io.keelmq.store.internal.append.AppendBatch;
import io.keelmq.store.internal.config.DiskLimit;
import io.keelmq.store.internal.delivery.DeduplicatedSend;
import io.keelmq.store.internal.state.PendingRecord;
import io.keelmq.store.internal.state.TopicConfig;
import io.keelmq.store.internal.support.Refusal;
import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Tests that a full disk refuses sends, loses nothing, and accepts them again once there is space. */
class FullDiskTest extends StoreTestBase {
    @Test
    void aNearlyFullDiskRefusesSendsAndResumesWithAMargin() throws IOException {
        rig.settings = config -> config.with(new DiskLimit(90, 5_000_000));
        rig.open().fill();

        rig.faults.space = new Disk.Space(1L << 40, 6_000_000);
        rig.run(StoreTask.WATCH_DISK);
        rig.send("orders", 0);

        rig.faults.space = new Disk.Space(1L << 40, 4_990_000);
        rig.run(StoreTask.values());
        assertThat(rig.offer("orders", 0, "refused").refusal().message())
                .contains("disk", rig.root.toString(), "diskSpaceWarningLevelRatio");
        rig.assertAllServed();

        rig.faults.space = new Disk.Space(1L << 40, 5_010_000);
        rig.run(StoreTask.WATCH_DISK);
        assertThat(rig.offer("orders", 0, "refused").refusal().reason()).isEqualTo(Refusal.Reason.DISK_FULL);

        rig.faults.space = new Disk.Space(1L << 40, 6_000_000);
        rig.run(StoreTask.WATCH_DISK);
        rig.send("orders", 0);
        rig.assertAllServed();
    }

    @Test
    void aPartialWriteLeavesNoRecord() throws IOException {
        rig.open().fill();
        AppendBatch batch = rig.store.appender().newBatch();
        for (int i = 0; i < 8; i++) {
            batch.begin(rig.store.metadata().topic("orders"), i % 2);
            batch.add(TestStore.draft("refused"));
        }

        rig.faults.full = true;
        assertThat(rig.store.appender().append(batch)).isCompleted();

        assertThat(IntStream.range(0, 8).mapToObj(batch::refusal))
                .allSatisfy(refusal -> assertThat(refusal.message()).contains("No space left"));
        rig.assertAllServed(); // from memory, since the derived indexes cannot be written either
        assertThatThrownBy(() -> rig.run(StoreTask.CHECKPOINT)).hasMessageContaining("No space left");
        rig.faults.full = false;
        rig.run(StoreTask.WATCH_DISK, StoreTask.CHECKPOINT);
        assertThat(rig.send("orders", 0).offset()).isEqualTo(700);
        rig.kill();
        rig.open().assertAllServed();
        assertThat(rig.store.counters().damagedRanges()).isZero();
    }

    @Test
    void timersWhoseWriteFailedAreDeliveredOnceThereIsSpace() throws IOException {
        rig.open().store.metadata().putTopic(TopicConfig.of("orders", 1));
        for (String body : List.of("first", "second")) {
            MessageDraft timer = TestStore.draft(body);
            PendingRecord.makePending(timer, "orders", 0, rig.nowMillis + 1000);
            var send =
                    new DeduplicatedSend(rig.store.metadata().topic("orders"), 0, PendingRecord.TIMERS, List.of(timer));
            rig.await(rig.store.delivery().storeDeduplicated(send));
        }
        rig.nowMillis += 1000;

        rig.faults.full = true;
        assertThatThrownBy(() -> rig.run(StoreTask.FIRE_TIMERS)).hasMessageContaining("No space left");
        rig.faults.full = false;
        rig.run(StoreTask.WATCH_DISK, StoreTask.FIRE_TIMERS);

        assertThat(rig.consume("orders", 0, null))
                .extracting(TestStore.Sent::body)
                .containsExactly("first", "second");
    }

    @Test
    void theHeadroomIsFreedToStartOnAFullDisk() throws IOException {
        rig.open().fill().run(StoreTask.WATCH_DISK);
        rig.kill();
        assertThat(rig.root.resolve("keel/headroom")).hasSize(TestStore.LOG_FILE_BYTES);

        rig.faults.space = new Disk.Space(1 << 30, 0);
        rig.open().assertAllServed();

        assertThat(rig.root.resolve("keel/headroom")).doesNotExist();
        assertThat(rig.offer("orders", 0, "refused").refusal().reason()).isEqualTo(Refusal.Reason.DISK_FULL);
    }
}
