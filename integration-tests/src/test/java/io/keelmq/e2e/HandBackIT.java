package io.keelmq.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.keelmq.message.internal.MessageDraft;
import io.keelmq.store.internal.MessageStore;
import io.keelmq.store.internal.append.AppendBatch;
import io.keelmq.store.internal.config.FileSizes;
import io.keelmq.store.internal.config.StoreConfig;
import io.keelmq.store.internal.state.GroupConfig;
import io.keelmq.store.internal.state.Topic;
import io.keelmq.store.internal.state.TopicConfig;
import java.io.IOException;
import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.apache.rocketmq.common.BrokerConfig;
import org.apache.rocketmq.common.constant.LoggerName;
import org.apache.rocketmq.common.message.MessageDecoder;
import org.apache.rocketmq.common.message.MessageExt;
import org.apache.rocketmq.logging.ch.qos.logback.classic.Level;
import org.apache.rocketmq.logging.ch.qos.logback.classic.Logger;
import org.apache.rocketmq.logging.ch.qos.logback.classic.spi.ILoggingEvent;
import org.apache.rocketmq.logging.ch.qos.logback.classic.spi.ThrowableProxyUtil;
import org.apache.rocketmq.logging.ch.qos.logback.core.read.ListAppender;
import org.apache.rocketmq.logging.org.slf4j.LoggerFactory;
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

/** Tests that RocketMQ's own storage code recovers and reads a store that KeelMQ wrote. */
class HandBackIT {
    private static final int SENT = 150;
    private static final int LOST = 70;
    private static final int LOG_FILE_BYTES = 8192;
    private static final int QUEUE_FILE_BYTES = 400;
    private static final int INDEX_SLOTS = 16;
    private static final int INDEX_ENTRIES = 100;
    private static final int BODY_AT = 88;

    @TempDir
    Path folder;

    private Path root;
    private final List<Long> positions = new ArrayList<>();
    private DefaultMessageStore rocketMq;

    @BeforeEach
    void fill() throws IOException {
        root = folder.resolve("store");
        try (MessageStore store = MessageStore.open(StoreConfig.defaults(root)
                .with(new FileSizes(LOG_FILE_BYTES, QUEUE_FILE_BYTES / 20, INDEX_SLOTS, INDEX_ENTRIES)))) {
            Topic topic = store.metadata().createTopicIfAbsent(TopicConfig.of("orders", 1));
            store.metadata().putGroup(GroupConfig.of("billing"));
            AppendBatch batch = store.appender().newBatch();
            for (int i = 0; i < SENT; i++) {
                MessageDraft draft = new MessageDraft().body(("m" + i).getBytes(UTF_8));
                draft.properties().addAll(Map.of("KEYS", "k" + i));
                batch.clear();
                batch.begin(topic, 0);
                batch.add(draft);
                store.appender().append(batch).join();
                positions.add(batch.position(0, 0));
            }
            store.offsets().commit("billing", "orders", 0, 1);
            // A running store creates its next CommitLog file in advance, and RocketMQ has to unmap and delete that
            // file.
            await().atMost(ChildProcess.TIMEOUT)
                    .until(() -> Files.exists(logFileOf(positions.get(SENT - 1) + LOG_FILE_BYTES)));
        }
    }

    private Path logFileOf(long position) {
        return root.resolve("commitlog").resolve("%020d".formatted(position - position % LOG_FILE_BYTES));
    }

    private void flipBitInBody(long position) throws IOException {
        byte[] bytes = Files.readAllBytes(logFileOf(position));
        bytes[(int) (position % LOG_FILE_BYTES) + BODY_AT] ^= 1;
        Files.write(logFileOf(position), bytes);
    }

    @AfterEach
    void stopRocketMq() {
        if (rocketMq != null) {
            // Stops the only part that load() starts. The store's own shutdown() would sleep for eight seconds.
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
        flipBitInBody(positions.get(LOST));
        try (Installation installation = Installation.linked(folder)) {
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
        config.setMappedFileSizeCommitLog(LOG_FILE_BYTES);
        config.setMappedFileSizeConsumeQueue(QUEUE_FILE_BYTES);
        config.setMaxHashSlotNum(INDEX_SLOTS);
        config.setMaxIndexNum(INDEX_ENTRIES);
        config.setDiskFallRecorded(false);
        rocketMq = new DefaultMessageStore(config, null, null, new BrokerConfig(), new ConcurrentHashMap<>());
        load();
        // This is all that reading needs from start(), which would also listen for replicas on every interface.
        Field shutdown = DefaultMessageStore.class.getDeclaredField("shutdown");
        shutdown.setAccessible(true);
        shutdown.set(rocketMq, false);
    }

    /** RocketMQ's {@code load()} logs its exception and only returns false, so a failure shows that log. */
    private void load() {
        Logger logger = (Logger) LoggerFactory.getLogger(LoggerName.STORE_LOGGER_NAME);
        ListAppender<ILoggingEvent> log = new ListAppender<>();
        log.start();
        logger.addAppender(log);
        boolean loaded = rocketMq.load();
        logger.detachAppender(log);
        assertThat(loaded)
                .withFailMessage(() -> log.list.stream()
                        .filter(event -> event.getLevel().isGreaterOrEqual(Level.WARN))
                        .map(event -> event.getFormattedMessage() + " "
                                + ThrowableProxyUtil.asString(event.getThrowableProxy()))
                        .collect(Collectors.joining("\n", "RocketMQ did not load the store:\n", "")))
                .isTrue();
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
