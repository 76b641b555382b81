package io.keelmq.store.internal.dedup;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelmq.commitlog.internal.disk.Time;
import io.keelmq.message.internal.PropertyBuffer;
import io.keelmq.store.internal.config.FlushMode;
import io.keelmq.store.internal.state.BrokerState;
import io.keelmq.store.internal.state.StateChange;
import io.keelmq.store.internal.state.Topic;
import io.keelmq.store.internal.state.TopicConfig;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RecentIdsTest {
    private static final int WINDOW_SECONDS = 600;

    private long nowMillis = 1_700_000_000_000L;
    private final Time time = new Time() {
        @Override
        public long epochMillis() {
            return nowMillis;
        }

        @Override
        public long monotonicNanos() {
            return 0;
        }
    };
    private final Topic topic = topicWithWindow();
    private final PropertyBuffer properties = new PropertyBuffer();

    private static Topic topicWithWindow() {
        TopicConfig config =
                TopicConfig.of("payments", 1).withAttributes(Map.of(TopicConfig.DEDUP_ATTRIBUTE, "" + WINDOW_SECONDS));
        return new BrokerState(FlushMode.ASYNC_FLUSH, List.of(new StateChange.PutTopic(config)), 0).topic("payments");
    }

    private RecentIds loaded(long maxBytes) {
        RecentIds ids = new RecentIds(time, maxBytes);
        ids.endLoad(ids.beginLoad(topic), true);
        return ids;
    }

    /** The ids differ only in a counter, as a client's do. */
    private boolean isNew(RecentIds ids, int number) {
        properties.clear().put("UNIQ_KEY", "7F000001A3B418B4AAC2" + Integer.toHexString(number));
        return ids.checkAndAdd(topic, RecentIds.hashOf(properties), nowMillis) == RecentIds.Verdict.NEW;
    }

    @Test
    void nearlyEveryNewIdIsNewAndNoKnownOneIs() {
        RecentIds ids = loaded(64 << 20);

        assertThat(IntStream.range(0, 500_000).filter(id -> !isNew(ids, id)).count())
                .isLessThan(100);

        assertThat(IntStream.range(0, 500_000).filter(id -> isNew(ids, id)).count())
                .isZero();
    }

    @Test
    void aFullBudgetIsKeptAndForgetsNoId() {
        RecentIds ids = loaded(8 << 10);

        IntStream.range(0, 20_000).forEach(id -> isNew(ids, id));

        assertThat(ids.freeBytes()).isNotNegative();
        assertThat(IntStream.range(0, 20_000).filter(id -> isNew(ids, id)).count())
                .isZero();
    }

    @Test
    void aSteadyRateKeepsTheWindowInSteadyMemory() {
        int budget = 64 << 20;
        int idsPerSecond = 5;
        RecentIds ids = loaded(budget);

        for (int id = 0; id < 100 * WINDOW_SECONDS * idsPerSecond; id++) {
            nowMillis += 1000 / idsPerSecond;
            isNew(ids, id);
            ids.endRound();
            int oldestInWindow = id - WINDOW_SECONDS * idsPerSecond;
            if (id % 100 == 0 && oldestInWindow >= 0) {
                assertThat(isNew(ids, oldestInWindow)).isFalse();
            }
        }

        assertThat(budget - ids.freeBytes()).isLessThanOrEqualTo(64 << 10);
        assertThat(isNew(ids, 1)).isTrue();
    }

    @Test
    void aTrickleOfSendsDoesNotKeepTheMemoryOfABurst() {
        int budget = 1 << 20;
        RecentIds ids = loaded(budget);
        IntStream.range(0, 30_000).forEach(id -> isNew(ids, id));

        for (int minute = 1; minute <= 300; minute++) {
            nowMillis += 60_000;
            isNew(ids, -minute);
            ids.endRound();
            assertThat(isNew(ids, -Math.max(1, minute - WINDOW_SECONDS / 60))).isFalse();
        }

        assertThat(budget - ids.freeBytes()).isLessThanOrEqualTo(4 << 10);
    }

    @Test
    void sendsDuringALoadDoNotSplitItsIdsIntoManySmallFilters() {
        TopicIds ids = new TopicIds(topic);
        Random hashes = new Random(1);
        for (int id = 0; id < 200_000; id++) {
            boolean isSentNow = id % 100 == 50;
            ids.add(hashes.nextLong(), isSentNow ? nowMillis : nowMillis - WINDOW_SECONDS * 900, 64 << 20);
        }

        assertThat(hashes.longs(20_000).filter(ids::mayContain).count()).isLessThan(10);
    }
}
