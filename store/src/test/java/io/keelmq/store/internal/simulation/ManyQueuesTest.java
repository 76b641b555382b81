package io.keelmq.store.internal.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keelmq.message.internal.MessageDraft;
import io.keelmq.store.internal.MessageStore;
import io.keelmq.store.internal.StoreTask;
import io.keelmq.store.internal.append.AppendBatch;
import io.keelmq.store.internal.config.FileSizes;
import io.keelmq.store.internal.config.FlushMode;
import io.keelmq.store.internal.config.FlushPolicy;
import io.keelmq.store.internal.config.StoreConfig;
import io.keelmq.store.internal.read.PullQuery;
import io.keelmq.store.internal.read.PullResult;
import io.keelmq.store.internal.read.ReadFilter;
import io.keelmq.store.internal.state.TopicConfig;
import io.keelmq.store.internal.support.ProgressListener;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests that the slow disk operations of a stop and of a recovery do not grow with the number of queues. */
class ManyQueuesTest implements ProgressListener {
    private static final int FEW = 30;
    private static final StoreConfig CONFIG = StoreConfig.defaults(
                    Path.of("/data/store").toAbsolutePath())
            .with(new FileSizes(1 << 18, 24, 7, 700))
            .with(FlushPolicy.DEFAULT.withMode(FlushMode.ASYNC_FLUSH));

    private final SimulatedMachine machine = new SimulatedMachine(new SeededRandom(0), SimulatedMachine.Sabotage.NONE);
    private final List<String> activities = new ArrayList<>();
    private SimulatedDisk disk;
    private MessageStore store;

    @ParameterizedTest
    @CsvSource({"1, 200", "100, 2"})
    void aStopFlushesAllQueuesTogether(int topics, int queues) throws IOException {
        fill(topics, queues);
        disk.flushes = 0;

        store.close();

        assertThat(disk.flushes).isLessThan(FEW);
        assertThat(activities).contains("Writing the queues", "Flushing the queues");
        machine.losePower();
        restart();
        assertAllServed(topics, queues);
    }

    @ParameterizedTest
    @CsvSource({"1, 200", "100, 2"})
    void aCrashInACheckpointCostsNoDeletionOrFlushForEachQueue(int topics, int queues) throws IOException {
        fill(topics, queues);
        disk.faults.dieAfter(3 * topics * queues);
        assertThatThrownBy(() -> store.step(StoreTask.CHECKPOINT)).isInstanceOf(FaultPlan.Crash.class);

        restart();

        assertThat(disk.deletions).isLessThan(FEW);
        assertThat(disk.flushes).isLessThan(FEW);
        assertThat(activities).contains("Reading the queues");
        assertAllServed(topics, queues);
    }

    private void fill(int topics, int queues) throws IOException {
        machine.filesWorthAFullFlush = 100;
        restart();
        AppendBatch batch = store.appender().newBatch();
        for (int topic = 0; topic < topics; topic++) {
            store.metadata().putTopic(TopicConfig.of("t" + topic, queues));
            for (int id = 0; id < queues; id++) {
                batch.begin(store.metadata().topic("t" + topic), id);
                batch.add(new MessageDraft().body(new byte[1]));
            }
        }
        assertThat(store.appender().append(batch)).isCompleted();
        store.step(StoreTask.DISPATCH);
    }

    private void restart() throws IOException {
        disk = new SimulatedDisk(machine);
        store = MessageStore.openStepped(CONFIG, disk, machine, this);
    }

    private void assertAllServed(int topics, int queues) {
        for (int topic = 0; topic < topics; topic++) {
            for (int id = 0; id < queues; id++) {
                var pull = store.reader()
                        .pull(new PullQuery("t" + topic, id, 0, 32, 1 << 20, new ReadFilter(null, null, null)));
                assertThat(pull).as("needs no repair").isCompleted();
                try (PullResult result = pull.join()) {
                    assertThat(result.records()).hasSize(1);
                }
            }
        }
    }

    @Override
    public void report(String activity, long doneBytes, long totalBytes) {}

    @Override
    public void reportQueues(String activity, int doneQueues, int totalQueues) {
        activities.add(activity);
    }
}
