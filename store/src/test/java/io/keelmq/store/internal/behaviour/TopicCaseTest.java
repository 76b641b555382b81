package io.keelmq.store.internal.behaviour;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import io.keelmq.commitlog.internal.disk.SystemDisk;
import io.keelmq.store.internal.state.TopicConfig;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests topics whose names differ only in case, on file systems that do and do not ignore case. */
class TopicCaseTest extends StoreTestBase {
    private static final List<String> TOPICS = List.of("Orders", "orders", "ORDERS");

    private void fill() throws IOException {
        rig.open();
        for (String topic : TOPICS) {
            rig.store.metadata().putTopic(TopicConfig.of(topic, 1));
            for (int i = 0; i < 400; i++) {
                rig.send(topic, 0);
            }
        }
        rig.stop();
    }

    private void assertServedWithoutRepair() throws IOException {
        rig.assertAllServed();
        assertThat(rig.store.counters().repairs()).isZero();
    }

    @ParameterizedTest
    @ValueSource(strings = {"Orders", "orders"})
    void topicsThatDifferOnlyInCaseShareNoFiles(String deleted) throws IOException {
        rig.faults.ignoresCase = true;
        fill();
        rig.open();
        assertServedWithoutRepair();

        rig.store.metadata().deleteTopic(deleted);
        rig.sent.removeIf(message -> message.topic().equals(deleted));
        rig.store.metadata().putTopic(TopicConfig.of("orderS", 1));
        rig.send("orderS", 0);
        rig.kill();

        rig.open();
        assertServedWithoutRepair();
    }

    @Test
    void whereCaseMattersEachTopicHasRocketMqsFolder() throws IOException {
        fill();
        assumeFalse(Files.exists(rig.root.resolve("LOCK")), "this file system ignores case");

        assertThat(SystemDisk.INSTANCE.list(rig.root.resolve("consumequeue")))
                .containsExactlyInAnyOrderElementsOf(TOPICS);
    }
}
