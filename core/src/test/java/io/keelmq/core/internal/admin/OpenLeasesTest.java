package io.keelmq.core.internal.admin;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelmq.commitlog.internal.disk.SystemDisk;
import io.keelmq.message.internal.MessageDraft;
import io.keelmq.store.internal.MessageStore;
import io.keelmq.store.internal.config.FileSizes;
import io.keelmq.store.internal.config.StoreConfig;
import io.keelmq.store.internal.delivery.DeduplicatedSend;
import io.keelmq.store.internal.state.Lease;
import io.keelmq.store.internal.state.OffsetKey;
import io.keelmq.store.internal.state.PendingRecord;
import io.keelmq.store.internal.state.Topic;
import io.keelmq.store.internal.state.TopicConfig;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OpenLeasesTest {
    private static final int LEASES = 40_000;
    private static final int BATCH = 4000;

    @Test
    void seesEveryLeaseThatHasARecordOfItsOwn(@TempDir Path root) throws IOException {
        StoreConfig config = StoreConfig.defaults(root).with(new FileSizes(32 << 20, 100_000, 1000, 100_000));
        try (MessageStore store = MessageStore.open(config, SystemDisk.INSTANCE, (activity, done, total) -> {})) {
            store.start();
            Topic topic = store.metadata().createTopicIfAbsent(TopicConfig.of("jobs", 1));
            long untilMillis = System.currentTimeMillis() + Duration.ofDays(1).toMillis();
            for (long first = 0; first < LEASES; first += BATCH) {
                List<MessageDraft> records = LongStream.range(first, first + BATCH)
                        .mapToObj(offset -> new Lease("workers", "jobs", 0, offset, 1).draft(untilMillis, true))
                        .toList();
                store.delivery()
                        .storeDeduplicated(new DeduplicatedSend(topic, 0, PendingRecord.LEASES, records))
                        .join();
            }

            OpenLeases leases = new OpenLeases(store.monitor().leases(), store.delivery());

            OffsetKey key = new OffsetKey("workers", "jobs", 0);
            assertThat(LongStream.range(0, LEASES)
                            .filter(offset -> leases.contains(key, offset))
                            .count())
                    .isEqualTo(LEASES);
            assertThat(leases.contains(key, LEASES)).isFalse();
            assertThat(leases.contains(new OffsetKey("others", "jobs", 0), 0)).isFalse();
        }
    }
}
