package io.keelmq.store.internal.behaviour;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.keelmq.store.internal.StoreTask;
import io.keelmq.store.internal.delivery.PopQuery;
import io.keelmq.store.internal.offline.SizeOverrides;
import io.keelmq.store.internal.read.ReadFilter;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;

/**
 * For tests on stores that the release with format 1 wrote, and then stopped or was killed. Each has:
 *
 * <ul>
 *   <li>order-0 to order-29 in the topic orders, with the group billing at offset 12;
 *   <li>for orders, the half message "half", a "timer" that is due in an hour, and "level", delayed by two hours;
 *   <li>in the topic jobs, for the group workers: "leased" and "retry-leased", both popped for an hour, the second as a
 *       retry; "retry-unread", whose lease has run out; and "unread".
 * </ul>
 */
abstract class ReleasedStoreTestBase extends OfflineTestBase {
    /** A few seconds after both were written. */
    private static final long WRITTEN_MILLIS = 1_798_609_610_000L;

    static final List<String> ORDERS =
            IntStream.range(0, 30).mapToObj(i -> "order-" + i).toList();

    void unpack(String ending) throws IOException {
        Fixtures.unpack("keelmq-format-1-" + ending, rig.root);
        given = SizeOverrides.NONE;
        rig.nowMillis = WRITTEN_MILLIS;
    }

    void pass(Duration time) throws IOException {
        rig.nowMillis += time.toMillis();
        rig.run(StoreTask.FIRE_TIMERS, StoreTask.FIRE_TIMERS);
    }

    List<String> bodiesIn(String topic, int queueId) throws IOException {
        return rig.consume(topic, queueId, null).stream()
                .map(TestStore.Sent::body)
                .toList();
    }

    /** Leases them for a week. */
    List<String> popJobs() {
        PopQuery query = new PopQuery(
                "workers", "jobs", -1, 32, 1 << 20, Duration.ofDays(7).toMillis(), true, false, "", ReadFilter.ALL);
        return rig.store.delivery().pop(query).join().parts().stream()
                .flatMap(part -> part.messages().stream())
                .map(message -> new String(message.record().body(), UTF_8))
                .toList();
    }

    /** Commits the half message, and lets all time pass that is needed. */
    void assertEachPendingOrderComesOnceAndNotEarly() throws IOException {
        assertThat(rig.store.delivery().decideTransaction("HALF", true).join()).isTrue();
        pass(Duration.ofMinutes(59));
        assertThat(bodiesIn("orders", 0))
                .startsWith(ORDERS.toArray(String[]::new))
                .hasSize(31)
                .endsWith("half");
        pass(Duration.ofMinutes(1));
        assertThat(bodiesIn("orders", 0)).hasSize(32).endsWith("timer");
        pass(Duration.ofMinutes(59));
        assertThat(bodiesIn("orders", 0)).hasSize(32);
        pass(Duration.ofMinutes(1));
        assertThat(bodiesIn("orders", 0)).hasSize(33).endsWith("level");
    }
}
