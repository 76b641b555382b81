package io.keelmq.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.keelmq.tools.internal.store.FilledStore;
import java.io.IOException;
import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.apache.rocketmq.common.BrokerConfig;
import org.apache.rocketmq.common.message.MessageDecoder;
import org.apache.rocketmq.common.message.MessageExt;
import org.apache.rocketmq.remoting.protocol.RemotingSerializable;
import org.apache.rocketmq.remoting.protocol.body.ConsumerOffsetSerializeWrapper;
import org.apache.rocketmq.remoting.protocol.body.SubscriptionGroupWrapper;
import org.apache.rocketmq.remoting.protocol.body.TopicConfigSerializeWrapper;
import org.apache.rocketmq.store.DefaultMessageStore;
import org.apache.rocketmq.store.GetMessageResult;
import org.apache.rocketmq.store.QueryMessageResult;
import org.apache.rocketmq.store.config.MessageStoreConfig;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** RocketMQ's own storage code recovers and reads a store that we wrote. */
class HandBackIT {
    private static final int SENT = 150;
    private static final int LOST = 70;

    @TempDir
    Path folder;

    private Path root;
    private List<Long> positions;
    private DefaultMessageStore rocketMq;

    @BeforeEach
    void fill() throws IOException {
        root = folder.resolve("store");
        positions = FilledStore.write(
                root,
                IntStream.range(0, SENT)
                        .mapToObj(i -> ("m" + i).getBytes(UTF_8))
                        .toList());
    }

    @AfterEach
    void stopRocketMq() {
        if (rocketMq != null) {
            // The one part that loading starts. The store's own shutdown() would sleep for eight seconds.
            rocketMq.getMessageRocksDBStorage().shutdown();
        }
    }

    @Test
    void messagesAndKeysAreThere() throws Exception {
        openWithRocketMq();

        assertThat(readAll()).extracting(MessageExt::getCommitLogOffset).isEqualTo(positions);
        for (int i = 0; i < SENT; i++) {
            QueryMessageResult found = rocketMq.queryMessage("orders", "k" + i, 8, 0, Long.MAX_VALUE);
            assertThat(found.getMessageBufferList())
                    .extracting(
                            record -> new String(MessageDecoder.decode(record).getBody(), UTF_8))
                    .contains("m" + i);
            found.release();
        }
    }

    @Test
    void afterARepairALostOffsetRepeatsTheMessageBeforeIt() throws Exception {
        FilledStore.damage(root, positions.get(LOST));
        try (Installation installation = Installation.release(folder)) {
            installation
                    .run("store.sh", "--store", root.toString(), "repair", "--yes")
                    .awaitExit(0);
        }

        openWithRocketMq();

        positions.set(LOST, positions.get(LOST - 1));
        assertThat(readAll()).extracting(MessageExt::getCommitLogOffset).isEqualTo(positions);
    }

    @Test
    void topicsGroupsAndOffsetsAreThere() throws IOException {
        assertThat(config("topics.json", TopicConfigSerializeWrapper.class)
                        .getTopicConfigTable()
                        .get("orders")
                        .getReadQueueNums())
                .isEqualTo(1);
        assertThat(config("subscriptionGroup.json", SubscriptionGroupWrapper.class)
                        .getSubscriptionGroupTable())
                .containsOnlyKeys("billing");
        assertThat(config("consumerOffset.json", ConsumerOffsetSerializeWrapper.class)
                        .getOffsetTable())
                .isEqualTo(Map.of("orders@billing", Map.of(0, 1L)));
    }

    private <T> T config(String name, Class<T> type) throws IOException {
        return RemotingSerializable.fromJson(
                Files.readString(root.resolve("config").resolve(name)), type);
    }

    private void openWithRocketMq() throws Exception {
        MessageStoreConfig config = new MessageStoreConfig();
        config.setStorePathRootDir(root.toString());
        config.setMappedFileSizeCommitLog(FilledStore.SIZES.logFileBytes());
        config.setMappedFileSizeConsumeQueue(20 * FilledStore.SIZES.queueFileEntries());
        config.setMaxHashSlotNum(FilledStore.SIZES.indexSlots());
        config.setMaxIndexNum(FilledStore.SIZES.indexEntries());
        config.setDiskFallRecorded(false);
        rocketMq = new DefaultMessageStore(config, null, null, new BrokerConfig(), new ConcurrentHashMap<>());
        assertThat(rocketMq.load()).isTrue();
        // All that reading needs of start(), which would listen for replicas on every interface.
        Field shutdown = DefaultMessageStore.class.getDeclaredField("shutdown");
        shutdown.setAccessible(true);
        shutdown.set(rocketMq, false);
    }

    private List<MessageExt> readAll() throws Exception {
        List<MessageExt> messages = new ArrayList<>();
        for (long offset = 0; offset < rocketMq.getMaxOffsetInQueue("orders", 0); ) {
            GetMessageResult result = rocketMq.getMessage("billing", "orders", 0, offset, 32, null);
            result.getMessageBufferList().forEach(record -> messages.add(MessageDecoder.decode(record)));
            result.release();
            assertThat(result.getNextBeginOffset()).isGreaterThan(offset);
            offset = result.getNextBeginOffset();
        }
        return messages;
    }
}
