package io.keelmq.store.internal.behaviour;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keelmq.commitlog.internal.ControlRecord;
import io.keelmq.message.internal.Host;
import io.keelmq.message.internal.RecordWriter;
import io.keelmq.store.internal.state.TopicConfig;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.zip.CRC32C;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests that the broker and the offline commands refuse unsupported, newer and locked stores without changing them. */
class RefusedStoreTest extends OfflineTestBase {
    private void assertRefusedUntouched(String reason) throws IOException {
        Map<Path, String> before = rig.fingerprint();

        assertThatThrownBy(rig::open).isInstanceOf(IOException.class).hasMessageContaining(reason);
        assertThatThrownBy(this::verify).isInstanceOf(IOException.class).hasMessageContaining(reason);
        assertThatThrownBy(this::rebuild).isInstanceOf(IOException.class).hasMessageContaining(reason);

        assertThat(rig.fingerprint()).isEqualTo(before);
    }

    /** Only the file names matter, and they are those that RocketMQ uses. */
    @ParameterizedTest
    @CsvSource({
        "dledger-n0/data/00000000000000000000, a DLedger store",
        "consumequeue/CURRENT, a RocksDB store",
        "config/topics/CURRENT, a RocksDB store",
        "rocksdbstore/000008.sst, indexRocksDBEnable",
        "kvStore/000004.log, popConsumerKVServiceEnable",
        "batchconsumequeue/orders/0/00000000000000000000, BatchCQ",
        "config/lmqConsumerOffset.json, enableLmq",
        "compaction/compactionLog/orders/0/00000000000000000000, COMPACTION"
    })
    void anUnsupportedKindOfStoreIsNamed(String evidence, String kind) throws IOException {
        Fixtures.unpack("5.5.0", rig.root);
        Files.createDirectories(rig.root.resolve(evidence).getParent());
        Files.writeString(rig.root.resolve(evidence), "data");

        assertRefusedUntouched(kind);
    }

    @Test
    void staticTopicsAreNamed() throws IOException {
        Fixtures.unpack("5.5.0", rig.root);
        Path mapping = rig.root.resolve("config/topicQueueMapping.json");
        Files.writeString(mapping, """
                {"topicQueueMappingInfoMap":{"ledger":{"bname":"broker-a","currIdMap":{0:0},"epoch":1,
                "hostedQueues":{0:[{"bname":"broker-a","logicOffset":0,"queueId":0}]},"topic":"ledger","totalQueues":1}}}""");
        assertRefusedUntouched("1 static topic(s), which KeelMQ cannot serve: ledger");

        Files.writeString(mapping, "{\"topicQueueMappingInfoMap\":{}}");
        assertThat(rig.open().consume("orders", 0, null)).hasSize(30);
    }

    @Test
    void aTopicNamedLikeARocksDbFileIsAccepted() throws IOException {
        rig.open().store.metadata().putTopic(TopicConfig.of("CURRENT", 1));
        TestStore.Sent sent = rig.send("CURRENT", 0);
        rig.stop();

        assertThat(rig.open().consume("CURRENT", 0, null)).containsExactly(sent);
    }

    @Test
    void aCheckpointOfANewerFormatIsRefused() throws IOException {
        rig.open().fill().stop();
        Path file = rig.root.resolve("keel/checkpoint");
        ByteBuffer content = ByteBuffer.wrap(Files.readAllBytes(file)).putInt(4, ControlRecord.FORMAT_VERSION + 1);
        CRC32C crc = new CRC32C();
        crc.update(content.array(), 0, content.capacity() - 4);
        Files.write(
                file,
                content.putInt(content.capacity() - 4, (int) crc.getValue()).array());

        assertRefusedUntouched("Open the store with a newer KeelMQ");
    }

    @Test
    void aLogOfANewerFormatIsRefused() throws IOException {
        rig.open().fill().stop();
        rig.delete("keel/checkpoint");
        long start = Long.parseLong(rig.filesUnder("commitlog").stream()
                        .reduce((earlier, later) -> later)
                        .orElseThrow()
                        .getFileName()
                        .toString())
                + TestStore.LOG_FILE_BYTES;
        ByteBuffer file = ByteBuffer.allocate(TestStore.LOG_FILE_BYTES);
        byte[] version =
                ByteBuffer.allocate(4).putInt(ControlRecord.FORMAT_VERSION + 1).array();
        RecordWriter writer = new RecordWriter(Host.NONE);
        writer.write(file, 0, ControlRecord.topic(), 0, ControlRecord.FILE_START.draft(version));
        writer.seal(file, 0, 0, start, rig.nowMillis);
        Files.write(rig.logFile(start), file.array());

        assertRefusedUntouched("Open the store with a newer KeelMQ");
    }

    @Test
    void aStoreInUseIsRefused() throws IOException {
        rig.open().fill();

        assertRefusedUntouched("is in use");

        rig.send("orders", 0);
        rig.assertAllServed();
    }
}
