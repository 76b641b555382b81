package io.keelmq.store.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelmq.commitlog.internal.LogFiles;
import io.keelmq.commitlog.internal.LogReader;
import io.keelmq.commitlog.internal.WriterRanges;
import io.keelmq.commitlog.internal.disk.SystemDisk;
import io.keelmq.commitlog.internal.disk.Time;
import io.keelmq.message.internal.MessageDraft;
import io.keelmq.message.internal.Names;
import io.keelmq.store.internal.append.AppendBatch;
import io.keelmq.store.internal.config.FileSizes;
import io.keelmq.store.internal.config.FlushMode;
import io.keelmq.store.internal.config.FlushPolicy;
import io.keelmq.store.internal.config.StoreConfig;
import io.keelmq.store.internal.recovery.RecoveryStart;
import io.keelmq.store.internal.state.PendingRecord;
import io.keelmq.store.internal.state.TopicConfig;
import io.keelmq.store.internal.support.ProgressListener;
import io.keelmq.store.internal.support.StorePaths;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Tests that the timer does not drop a record that the dispatcher has added to the pending index but not yet to its
 * ConsumeQueue.
 */
class TimerRaceTest {
    private static final long NOW = 1_800_000_000_000L;

    private final Queue<Runnable> onNextClockRead = new ArrayDeque<>();
    private StoreWiring store;

    private void open(Path root) throws IOException {
        Time time = new Time() {
            @Override
            public long epochMillis() {
                Optional.ofNullable(onNextClockRead.poll()).ifPresent(Runnable::run);
                return NOW;
            }

            @Override
            public long monotonicNanos() {
                return 0;
            }
        };
        StoreConfig config = StoreConfig.defaults(root)
                .with(new FileSizes(32 << 10, 300, 50, 700))
                .with(FlushPolicy.DEFAULT.withMode(FlushMode.ASYNC_FLUSH));
        ProgressListener silent = (activity, done, total) -> {};
        LogFiles files = LogFiles.open(SystemDisk.INSTANCE, config.logDirectory(), 32 << 10);
        RecoveryStart start = RecoveryStart.find(SystemDisk.INSTANCE, new StorePaths(root), files, config.sizes());
        store = new StoreWiring(
                config, SystemDisk.INSTANCE, time, files, start.checkpoint(), StoreExecutors.CALLER, silent, null);
        store.recovery().run(start);
    }

    private void writeDueTimerToPendingIndexOnly() {
        MessageDraft message = new MessageDraft().body(new byte[] {1});
        PendingRecord.makePending(message, "orders", 0, NOW);
        AppendBatch batch = store.appender.newInternalBatch();
        batch.begin(store.metadata.topic(Names.PENDING_TOPIC), PendingRecord.TIMERS, store.metadata.topic("orders"));
        batch.add(message);
        var unused = store.appender.append(batch);
        try (LogReader reader = new LogReader(store.files, new WriterRanges(List.of()))) {
            assertThat(reader.read(batch.position(0, 0), store.monitor().log().written()))
                    .isTrue();
            store.pendingBuilder.apply(reader.record());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Test
    void aTimerIsNotDroppedWhileItsQueueEntryIsBeingWritten(@TempDir Path root) throws IOException {
        open(root);
        try (StoreWiring closing = store) {
            store.metadata.putTopic(TopicConfig.of("orders", 1));
            var unused = store.metadata.createTopicIfAbsent(PendingRecord.TOPIC);
            onNextClockRead.add(this::writeDueTimerToPendingIndexOnly);

            assertThat(store.tasks.run(StoreTask.FIRE_TIMERS)).isFalse();

            assertThat(store.reader.maxOffset("orders", 0)).isEqualTo(1);
        }
    }
}
