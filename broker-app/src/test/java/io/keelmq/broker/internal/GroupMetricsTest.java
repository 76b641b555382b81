package io.keelmq.broker.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.keelmq.commitlog.internal.disk.Time;
import io.keelmq.protocol.internal.request.DeleteGroupRequest;
import io.keelmq.protocol.internal.request.KeyQueryRequest;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

/** Tests which series the metrics have for a consumer group, and what it takes to compute them. */
class GroupMetricsTest extends BrokerFixture {
    private static final String LAG_SECONDS = "keelmq_group_lag_seconds{group=\"billing\",topic=\"orders\"} ";

    private double lagSeconds() throws IOException {
        return get("/metrics")
                .body()
                .lines()
                .filter(line -> line.startsWith(LAG_SECONDS))
                .mapToDouble(line -> Double.parseDouble(line.substring(LAG_SECONDS.length())))
                .findFirst()
                .orElseThrow();
    }

    private void readAndCommit(RawClient client, long offset) throws IOException {
        assertThat(maxOffset(client)).isGreaterThan(offset);
        client.ok(pull(0, 0, "*"));
        client.ok(commit(offset));
    }

    @Test
    void aDeletedGroupHasNoSeriesAndNoFindingEvenIfItsOffsetsAndDeadLettersStay() throws IOException {
        RawClient client = connectWithTopic(1);
        client.ok(sendBack(client.ok(send("dies")), -1));
        awaitMessage(client, "%DLQ%billing", 0);
        readAndCommit(client, 0);
        get("/api/doctor").json();
        time.advance(Duration.ofMinutes(3));
        assertThat(get("/api/doctor").body()).contains("consumer-idle");
        await().untilAsserted(() -> assertThat(get("/metrics").body())
                .contains(LAG_SECONDS, "keelmq_dead_letters_total{group=\"billing\"}"));

        client.ok(new DeleteGroupRequest(GROUP, false).encode());

        assertThat(get("/metrics").body()).doesNotContain("group=\"billing\"");
        assertThat(get("/api/doctor").body()).doesNotContain("billing");
    }

    @Test
    void theOldestMessageIsReadOnceUntilTheGroupMovesOn() throws IOException {
        FaultyDisk troubled = new FaultyDisk();
        disk = troubled.disk;
        AtomicLong nowMillis = new AtomicLong(System.currentTimeMillis() + 60_000);
        clock = new Time() {
            @Override
            public long epochMillis() {
                return nowMillis.get();
            }

            @Override
            public long monotonicNanos() {
                return 0;
            }
        };
        RawClient client = connectWithTopic(1);
        client.ok(sendWith("old", "KEYS=k"));
        long oldMillis = stored(client).get(0).storeTimeMillis();
        await().until(() -> System.currentTimeMillis() > oldMillis);
        client.ok(send("new"));
        long newMillis = stored(client).get(1).storeTimeMillis();
        readAndCommit(client, 0);
        assertThat(lagSeconds()).isEqualTo((nowMillis.get() - oldMillis) / 1000.0);
        client.ok(commit(1));
        assertThat(lagSeconds()).isEqualTo((nowMillis.get() - newMillis) / 1000.0);

        // Two searches that wait for the disk occupy the threads that would read the message.
        client = restart();
        assertThat(lagSeconds()).isPositive();
        AtomicInteger waiting = new AtomicInteger();
        troubled.hold((method, path) ->
                method.equals("openToRead") && path.contains("/index/") && waiting.incrementAndGet() > 0);
        try {
            for (int i = 0; i < 2; i++) {
                client.start(new KeyQueryRequest(TOPIC, KeyQueryRequest.Kind.KEY, "k", 0, Long.MAX_VALUE, 1).encode());
            }
            await().until(() -> waiting.get() == 2);
            nowMillis.addAndGet(5_000);
            assertThat(lagSeconds()).isEqualTo((nowMillis.get() - newMillis) / 1000.0);
        } finally {
            troubled.release();
        }
    }
}
