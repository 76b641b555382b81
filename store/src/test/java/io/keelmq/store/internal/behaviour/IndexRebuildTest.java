package io.keelmq.store.internal.behaviour;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keelmq.store.internal.StoreTask;
import io.keelmq.store.internal.read.PullQuery;
import io.keelmq.store.internal.read.PullResult;
import io.keelmq.store.internal.read.ReadFilter;
import io.keelmq.store.internal.state.TopicConfig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Tests that a broker rebuilds damaged ConsumeQueues, IndexFiles, checkpoints and config files by itself. */
class IndexRebuildTest extends StoreTestBase {
    static Stream<Object[]> faults() {
        return Stream.of("consumequeue", "index", "keel/queue-sums", "keel/index-sums", "keel/checkpoint", "config")
                .flatMap(path -> Arrays.stream(FileDamage.values())
                        .flatMap(fault ->
                                Stream.of(new Object[] {path, fault, false}, new Object[] {path, fault, true})));
    }

    @ParameterizedTest(name = "{0} {1}, killed: {2}")
    @MethodSource("faults")
    void anyDerivedFileIsRebuiltFromTheLog(String path, FileDamage fault, boolean killed) throws IOException {
        rig.open().fill().run(StoreTask.DISPATCH, StoreTask.CHECKPOINT);
        rig.send("orders", 0);
        if (killed) {
            rig.kill();
        } else {
            rig.stop();
        }
        fault.applyTo(rig.filesUnder(path));

        rig.open();

        rig.assertStateAsFilled();
        assertThat(rig.send("audit", 0).offset()).isEqualTo(70);
        rig.assertAllServed();
        rig.run(StoreTask.REPAIR, StoreTask.CHECKPOINT);
        assertThat(Files.readString(rig.root.resolve("config/consumerOffset.json")))
                .contains("\"orders@billing\":{0:42}");
    }

    @Test
    void damageWhileRunningBlocksOnlyItsQueueAndIsRepairedOnDisk() throws IOException {
        rig.open().fill().run(StoreTask.DISPATCH, StoreTask.CHECKPOINT);
        Path file = rig.filesUnder("consumequeue/orders/0").get(1);
        byte[] valid = Files.readAllBytes(file);
        FileDamage.NOISE.applyTo(List.of(file));

        CompletableFuture<PullResult> waiting =
                rig.store.reader().pull(new PullQuery("orders", 0, 300, 32, 1 << 20, ReadFilter.ALL));

        assertThat(rig.consume("audit", 0, null)).hasSize(70);
        rig.send("orders", 0);
        assertThat(waiting).isNotDone();
        try (PullResult result = rig.await(waiting)) {
            assertThat(TestStore.decode(result.records()))
                    .isEqualTo(rig.sentTo("orders", 0).subList(300, 332));
        }
        assertThat(file).hasBinaryContent(valid);
        assertThat(rig.store.counters().repairedQueues()).isEqualTo(1);
    }

    @Test
    void anInterruptedRebuildResumes() throws IOException {
        rig.open().fill().stop();
        byte[] valid =
                Files.readAllBytes(rig.filesUnder("consumequeue/orders/0").get(2));
        rig.delete("consumequeue");
        rig.open().faults.full = true;
        assertThatThrownBy(() -> rig.run(StoreTask.REPAIR)).hasMessageContaining("No space left");
        rig.kill();

        rig.open().run(StoreTask.REPAIR);

        assertThat(rig.filesUnder("consumequeue/orders/0").get(2)).hasBinaryContent(valid);
        rig.assertAllServed();
    }

    @Test
    void aStaleCheckpointOrStaleConfigDoesNoHarm() throws IOException {
        rig.open().store.metadata().putTopic(TopicConfig.of("gone", 1));
        rig.stop();
        Map<Path, byte[]> stale = new HashMap<>();
        for (String name : List.of("keel/checkpoint", "config/topics.json", "config/consumerOffset.json")) {
            stale.put(rig.root.resolve(name), Files.readAllBytes(rig.root.resolve(name)));
        }
        rig.open().fill().store.metadata().deleteTopic("gone");
        rig.stop();
        for (Map.Entry<Path, byte[]> file : stale.entrySet()) {
            Files.write(file.getKey(), file.getValue());
        }

        rig.open().assertAllServed();
        rig.assertStateAsFilled();
    }

    @Test
    void aRestartReadsOnlyTheLogAfterTheCheckpoint() throws IOException {
        rig.open().fill().run(StoreTask.DISPATCH, StoreTask.CHECKPOINT);
        rig.send("audit", 0);
        rig.kill();
        rig.changeLog(rig.sent.get(5).position() + 90, 1, b -> b ^ 1);

        rig.open();

        assertThat(rig.store.counters().damagedRanges())
                .as("damage that a full replay would find")
                .isZero();
        assertThat(rig.store.reader().maxOffset("audit", 0)).isEqualTo(71);
    }
}
