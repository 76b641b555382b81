package io.keelmq.store.internal.behaviour;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelmq.commitlog.internal.disk.OffsetFileName;
import io.keelmq.store.internal.MessageStore;
import io.keelmq.store.internal.append.AppendBatch;
import io.keelmq.store.internal.config.DiskLimit;
import io.keelmq.store.internal.config.FileSizes;
import io.keelmq.store.internal.config.FlushMode;
import io.keelmq.store.internal.config.FlushPolicy;
import io.keelmq.store.internal.config.RetentionPolicy;
import io.keelmq.store.internal.config.StoreConfig;
import io.keelmq.store.internal.read.PullQuery;
import io.keelmq.store.internal.read.PullResult;
import io.keelmq.store.internal.read.ReadFilter;
import io.keelmq.store.internal.state.Topic;
import io.keelmq.store.internal.state.TopicConfig;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Tests concurrent writers and readers on a store that runs its own background threads. */
class ConcurrencyTest {
    private static final int WRITERS = 3;
    private static final int MESSAGES = 3000;

    @TempDir
    Path directory;

    @ParameterizedTest
    @EnumSource(FlushMode.class)
    void readersFollowWritersThroughRollsAndExpiry(FlushMode mode) throws Exception {
        StoreConfig config = StoreConfig.defaults(directory)
                .with(new FileSizes(64 << 10, 300, 100, 2000))
                .with(FlushPolicy.DEFAULT.withMode(mode))
                .with(new DiskLimit(100, 0))
                .with(new RetentionPolicy(
                        Duration.ofDays(1), Set.of(), ZoneOffset.UTC, 256 << 10, 100, 100, Duration.ofMillis(5)));
        ExecutorService threads = Executors.newCachedThreadPool();
        try (MessageStore store = MessageStore.open(config)) {
            Topic topic = store.metadata().createTopicIfAbsent(TopicConfig.of("t", WRITERS));
            List<CompletableFuture<Void>> work = new ArrayList<>();
            for (int id = 0; id < WRITERS; id++) {
                int queueId = id;
                work.add(CompletableFuture.runAsync(() -> write(store, topic, queueId), threads));
                work.add(CompletableFuture.runAsync(() -> follow(store, queueId), threads));
            }
            CompletableFuture.allOf(work.toArray(CompletableFuture<?>[]::new)).get(60, TimeUnit.SECONDS);

            Awaitility.await()
                    .until(() -> !Files.exists(directory.resolve("commitlog").resolve(OffsetFileName.of(0))));
            assertThat(store.counters().damagedRanges()).isZero();
        } finally {
            threads.shutdown();
        }
        assertThat(directory.resolve("abort")).doesNotExist();
    }

    private static void write(MessageStore store, Topic topic, int queueId) {
        AppendBatch batch = store.appender().newBatch();
        for (int first = 0; first < MESSAGES; first += 10, batch.clear()) {
            for (int i = first; i < first + 10; i++) {
                batch.begin(topic, queueId);
                batch.add(TestStore.draft(queueId + ":" + i));
            }
            store.appender().append(batch).join();
            assertThat(batch.queueOffset(9)).isEqualTo(first + 9);
        }
    }

    private static void follow(MessageStore store, int queueId) {
        for (long offset = 0; offset < MESSAGES; Thread.onSpinWait()) {
            try (PullResult result = store.reader()
                    .pull(new PullQuery("t", queueId, offset, 32, 1 << 20, ReadFilter.ALL))
                    .join()) {
                assertThat(result.status()).isNotEqualTo(PullResult.Status.BEYOND_END);
                assertThat(TestStore.decode(result.records()))
                        .allSatisfy(message -> assertThat(message.body()).isEqualTo(queueId + ":" + message.offset()));
                offset = result.nextOffset();
            }
        }
    }
}
