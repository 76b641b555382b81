package io.keelmq.store.internal.behaviour;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelmq.commitlog.internal.disk.Disk;
import io.keelmq.store.internal.StoreTask;
import io.keelmq.store.internal.config.RetentionPolicy;
import io.keelmq.store.internal.read.PullQuery;
import io.keelmq.store.internal.read.PullResult;
import io.keelmq.store.internal.read.ReadFilter;
import io.keelmq.store.internal.state.TopicConfig;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests deleting log files by age, size and disk usage, and expiring or purging a single topic. */
class RetentionTest extends StoreTestBase {
    private static final Set<Integer> ANY_HOUR = IntStream.range(0, 24).boxed().collect(Collectors.toSet());
    private static final long FILE = TestStore.LOG_FILE_BYTES;

    private void open(Set<Integer> hours, long maxLogBytes, int forciblyAbovePercent) throws IOException {
        rig.settings = config -> config.with(new RetentionPolicy(
                Duration.ofHours(1),
                hours,
                ZoneOffset.UTC,
                maxLogBytes,
                75,
                forciblyAbovePercent,
                Duration.ofSeconds(10)));
        rig.open().fill().run(StoreTask.DISPATCH);
    }

    /** Returns where the log starts afterwards. */
    private long expire() throws IOException {
        rig.run(StoreTask.EXPIRE, StoreTask.DELETE_FILE);
        long start =
                Long.parseLong(rig.filesUnder("commitlog").get(0).getFileName().toString());
        rig.sent.removeIf(message -> message.position() < start);
        return start;
    }

    private void passHours(int hours) {
        rig.nowMillis += Duration.ofHours(hours).toMillis();
    }

    @Test
    void expiredFilesAreDeletedAtTheirHourWithTheirIndexes() throws IOException {
        int hour = Instant.ofEpochMilli(rig.nowMillis).atZone(ZoneOffset.UTC).getHour();
        open(Set.of(hour, (hour + 3) % 24), Long.MAX_VALUE, 100);
        assertThat(expire()).as("too young").isZero();
        passHours(2);
        assertThat(expire()).as("not the hour").isZero();

        passHours(1);

        assertThat(expire()).isGreaterThanOrEqualTo(4 * FILE);
        long minOffset = rig.sentTo("orders", 0).get(0).offset();
        assertThat(rig.store.reader().minOffset("orders", 0)).isEqualTo(minOffset);
        assertThat(rig.filesUnder("consumequeue/orders/0")).hasSize(1);
        assertThat(rig.filesUnder("index")).hasSizeLessThanOrEqualTo(2);
        assertThat(rig.store.counters().expiredUnread()).isEqualTo(Map.of("billing", minOffset - 42));
        rig.assertAllServed();
    }

    @Test
    void theLogAloneStillHasAllStateAfterExpiry() throws IOException {
        open(ANY_HOUR, Long.MAX_VALUE, 100);
        for (int i = 0; i < 400; i++) {
            rig.send("orders", 0);
        }
        passHours(2);
        expire();
        assertThat(rig.sentTo("audit", 0)).isEmpty();
        rig.kill();
        rig.keepOnlyTheLog();

        rig.open().assertAllServed();

        assertThat(rig.store.metadata().topics()).hasSize(2);
        assertThat(rig.store.offsets().committed("billing", "orders", 0)).hasValue(42);
        assertThat(rig.store.reader().minOffset("audit", 0)).isEqualTo(70);
        assertThat(rig.send("audit", 0).offset()).isEqualTo(70);
    }

    @Test
    void theLogStaysWithinItsSizeLimit() throws IOException {
        open(Set.of(), 2 * FILE, 100);

        long start = expire();

        assertThat(rig.sent.get(rig.sent.size() - 1).position() - start).isBetween(FILE, 2 * FILE);
        rig.assertAllServed();
    }

    @ParameterizedTest
    @CsvSource({"100, 0, false", "100, 2, true", "85, 0, true"})
    void aFullDiskDeletesUnexpiredFilesOnlyIfConfigured(int forciblyAbovePercent, int ageHours, boolean deletes)
            throws IOException {
        open(Set.of(), Long.MAX_VALUE, forciblyAbovePercent);
        passHours(ageHours);
        rig.faults.space = new Disk.Space(20 * FILE, 2 * FILE + 1000);

        assertThat(expire() > 0).isEqualTo(deletes);
        rig.assertAllServed();
    }

    @Test
    void theLogIsKeptForATopicThatWasPromisedLonger() throws IOException {
        open(Set.of(), Long.MAX_VALUE, 100);
        rig.store
                .metadata()
                .putTopic(TopicConfig.of("audit", 1).withAttributes(Map.of(TopicConfig.RETENTION_ATTRIBUTE, "720")));

        passHours(719);
        rig.store.monitor().retention().ignoreHourOnce();
        assertThat(expire()).isZero();
        rig.assertAllServed();

        passHours(2);
        rig.store.monitor().retention().ignoreHourOnce();
        assertThat(expire()).isPositive();
    }

    @Test
    void aTopicCanExpireSoonerOrBePurged() throws IOException {
        open(Set.of(), Long.MAX_VALUE, 100);
        rig.store
                .metadata()
                .putTopic(TopicConfig.of("audit", 1).withAttributes(Map.of(TopicConfig.RETENTION_ATTRIBUTE, "1")));
        TestStore.Sent first = rig.sent.get(0);
        passHours(2);
        rig.sent.clear();
        rig.send("audit", 0);

        rig.store.metadata().purgeTopic("orders");
        assertThat(expire()).isZero();

        for (int pass = 0; pass < 2; pass++) {
            rig.assertAllServed();
            assertThat(rig.byKey(first.topic(), first.body())).isEmpty();
            assertThat(rig.store.reader().minOffset("orders", 0)).isEqualTo(700);
            rig.kill();
            rig.keepOnlyTheLog();
            rig.open();
        }
    }

    @Test
    void aResponseInFlightSurvivesTheDeletionOfItsFile() throws IOException {
        open(ANY_HOUR, Long.MAX_VALUE, 100);
        List<TestStore.Sent> expected = rig.sentTo("orders", 0).subList(0, 32);
        try (PullResult result = rig.store
                .reader()
                .pull(new PullQuery("orders", 0, 0, 32, 1 << 20, ReadFilter.ALL))
                .join()) {
            passHours(2);
            assertThat(expire()).isPositive();

            assertThat(TestStore.decode(result.records())).isEqualTo(expected);
        }
    }

    @Test
    void filesThatAnOperatorDeletedCountAsExpired() throws IOException {
        open(Set.of(), Long.MAX_VALUE, 100);
        rig.stop();
        Files.delete(rig.logFile(0));
        rig.sent.removeIf(message -> message.position() < FILE);

        rig.open().assertAllServed();

        assertThat(rig.store.reader().minOffset("orders", 0))
                .isEqualTo(rig.sentTo("orders", 0).get(0).offset());
        assertThat(rig.store.counters().damagedRanges()).isZero();
    }
}
