package io.keelmq.store.internal.behaviour;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelmq.message.internal.MessageDraft;
import io.keelmq.message.internal.Names;
import io.keelmq.store.internal.StoreTask;
import io.keelmq.store.internal.delivery.DeduplicatedSend;
import io.keelmq.store.internal.delivery.PopQuery;
import io.keelmq.store.internal.delivery.PopResult;
import io.keelmq.store.internal.read.ReadFilter;
import io.keelmq.store.internal.state.Lease;
import io.keelmq.store.internal.state.PendingRecord;
import io.keelmq.store.internal.state.TopicConfig;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LeaseTest extends StoreTestBase {
    private static final String GROUP = "workers";
    private static final String TOPIC = "jobs";
    private static final long MINUTE = 60_000;

    private void fill(int messages) throws IOException {
        rig.open().store.metadata().putTopic(TopicConfig.of(TOPIC, 1));
        for (int i = 0; i < messages; i++) {
            rig.send(TOPIC, 0);
        }
        rig.run(StoreTask.DISPATCH);
    }

    private List<Lease> pop(int max) throws IOException {
        PopResult popped = rig.await(rig.store
                .delivery()
                .pop(new PopQuery(GROUP, TOPIC, -1, max, 1 << 20, MINUTE, true, false, "", ReadFilter.ALL)));
        return popped.parts().stream()
                .flatMap(part -> part.messages().stream())
                .map(message -> new Lease(
                        GROUP, message.record().topic(), 0, message.record().queueOffset(), popped.popTimeMillis()))
                .toList();
    }

    private long logEnd() {
        return rig.store.monitor().log().written();
    }

    private long leases() {
        return rig.store.monitor().pendingCount(PendingRecord.LEASES);
    }

    private List<String> retriesAfter(long millis) throws IOException {
        rig.nowMillis += millis;
        rig.run(StoreTask.FIRE_TIMERS);
        return rig.consume(Names.popRetryTopic(GROUP, TOPIC), 0, null).stream()
                .map(TestStore.Sent::body)
                .toList();
    }

    @Test
    void aPopAndItsAcknowledgementAreOneSmallRecordEach() throws IOException {
        fill(80);
        pop(40);
        long before = logEnd();

        List<Lease> popped = pop(32);
        assertThat(logEnd() - before).isBetween(1L, 300L);
        rig.await(rig.store.delivery().acknowledge(popped, false));

        assertThat(logEnd() - before).isLessThan(600);
        assertThat(leases()).isEqualTo(40);
    }

    @Test
    void changingAnInvisibleTimeFlushesNothing() throws IOException {
        fill(2);
        Lease lease = pop(2).get(0);
        long flushed = rig.store.monitor().log().flushed();

        for (int i = 0; i < 3; i++) {
            rig.nowMillis++;
            long popTime = rig.await(rig.store.delivery().extend(lease, 10 * MINUTE, false, true))
                    .orElseThrow()
                    .popTimeMillis();
            assertThat(rig.await(rig.store.delivery().extend(lease, 0, false, true)))
                    .as("the old handle")
                    .isEmpty();
            lease = lease.poppedAt(popTime);
        }

        assertThat(rig.store.monitor().log().flushed()).isEqualTo(flushed);
        assertThat(retriesAfter(2 * MINUTE)).containsExactly("message-1");
        assertThat(retriesAfter(10 * MINUTE)).containsExactly("message-1", "message-0");
    }

    @ParameterizedTest
    @ValueSource(strings = {"stop", "kill", "rebuild"})
    void onlyTheUnacknowledgedMessagesComeAgainAfterARestart(String how) throws IOException {
        fill(100);
        List<Lease> popped = new ArrayList<>(pop(100));
        popped.removeIf(lease -> lease.offset() % 30 == 3);
        rig.await(rig.store.delivery().acknowledge(popped, false));

        if (how.equals("stop")) {
            rig.stop();
        } else {
            rig.kill();
        }
        if (how.equals("rebuild")) {
            rig.keepOnlyTheLog();
        }
        rig.open();

        assertThat(leases()).isEqualTo(4);
        assertThat(retriesAfter(MINUTE - 1)).isEmpty();
        assertThat(retriesAfter(1)).containsExactlyInAnyOrder("message-3", "message-33", "message-63", "message-93");
        assertThat(leases()).isZero();
    }

    @Test
    void aTimerDoesNotWaitForABacklogOfExpiredLeases() throws IOException {
        fill(1500);
        assertThat(pop(1500)).hasSize(1500);
        MessageDraft timer = TestStore.draft("timer");
        PendingRecord.makePending(timer, TOPIC, 0, rig.nowMillis + 2 * MINUTE);
        rig.await(rig.store
                .delivery()
                .storeDeduplicated(new DeduplicatedSend(
                        rig.store.metadata().topic(TOPIC), 0, PendingRecord.TIMERS, List.of(timer))));
        rig.nowMillis += MINUTE;
        rig.store.step(StoreTask.FIRE_TIMERS);

        rig.nowMillis += MINUTE;
        for (int step = 0; step < 2; step++) {
            rig.store.step(StoreTask.FIRE_TIMERS);
        }

        assertThat(rig.store.monitor().pendingCount(PendingRecord.TIMERS)).isZero();
        assertThat(leases()).isGreaterThan(500);
    }
}
