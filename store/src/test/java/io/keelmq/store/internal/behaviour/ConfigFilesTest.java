package io.keelmq.store.internal.behaviour;

import static org.assertj.core.api.Assertions.assertThat;

import com.alibaba.fastjson2.JSONObject;
import io.keelmq.store.internal.StoreTask;
import io.keelmq.store.internal.state.TopicConfig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests which changes to the files in {@code config/} are imported, and which are treated as damage. */
class ConfigFilesTest extends StoreTestBase {
    private static final String OFFSET_77 = "{\"offsetTable\":{\"orders@billing\":{0:77}}}";

    private Path offsets;

    @BeforeEach
    void fill() throws IOException {
        rig.open().fill().stop();
        offsets = rig.root.resolve("config/consumerOffset.json");
    }

    @Test
    void anEditOfAStampedFileIsBackedUpAndIgnored() throws IOException {
        String edited = Files.readString(offsets).replace("{0:42}", "{0:77}");
        Files.writeString(offsets, edited);

        rig.open().assertStateAsFilled();

        assertThat(rig.filesUnder("keel/damaged"))
                .singleElement()
                .satisfies(saved -> assertThat(saved).hasContent(edited));
    }

    @Test
    void aFileWithoutStampIsImported() throws IOException {
        Files.writeString(offsets, OFFSET_77);

        rig.open().kill();
        rig.keepOnlyTheLog();

        assertThat(rig.open().store.offsets().committed("billing", "orders", 0)).hasValue(77);
    }

    @Test
    void aFileIsImportedOnlyOnce() throws IOException {
        Files.writeString(offsets, OFFSET_77);
        rig.open().store.offsets().commit("billing", "orders", 0, 99);
        rig.run(StoreTask.WRITE_OFFSETS);

        rig.kill();

        assertThat(rig.open().store.offsets().committed("billing", "orders", 0)).hasValue(99);
    }

    @Test
    void rocketMqsBackupReplacesAHalfWrittenFile() throws IOException {
        Files.writeString(offsets, "");
        Files.writeString(offsets.resolveSibling("consumerOffset.json.bak"), OFFSET_77);

        assertThat(rig.open().store.offsets().committed("billing", "orders", 0)).hasValue(77);
    }

    @Test
    void aTopicThatRocketMqNeverSawIsNotDeleted() throws IOException {
        rig.open().store.metadata().putTopic(TopicConfig.of("late", 1));
        rig.send("late", 0);
        rig.kill();
        Files.writeString(
                rig.root.resolve("config/topics.json"),
                "{\"topicConfigTable\":{\"orders\":"
                        + TopicConfig.of("orders", 2).toJson() + "}}");

        rig.open();

        assertThat(rig.store.metadata().topics())
                .extracting(TopicConfig::name)
                .containsExactly("audit", "late", "orders");
        rig.assertAllServed();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void attributesAreRemovedOnlyByAVersionThatSupportsThem(boolean knewAttributes) throws IOException {
        Map<String, String> flushed = Map.of(TopicConfig.FLUSH_ATTRIBUTE, "SYNC_FLUSH");
        rig.open().store.metadata().putTopic(TopicConfig.of("orders", 2).withAttributes(flushed));
        rig.stop();
        JSONObject row = TopicConfig.of("orders", 3).toJson().fluentPut("attributes", knewAttributes ? Map.of() : null);
        Files.writeString(rig.root.resolve("config/topics.json"), "{\"topicConfigTable\":{\"orders\":" + row + "}}");

        assertThat(rig.open().store.metadata().topic("orders").config())
                .isEqualTo(TopicConfig.of("orders", 3).withAttributes(knewAttributes ? Map.of() : flushed));
    }
}
