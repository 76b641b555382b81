package io.keelmq.store.internal.behaviour;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelmq.store.internal.delivery.DeliveryService;
import io.keelmq.store.internal.state.Lease;
import io.keelmq.store.internal.state.PendingRecord;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests that a store written by the release with format 1 opens with all of its messages. */
class ReleasedStoreTest extends ReleasedStoreTestBase {
    @ParameterizedTest
    @CsvSource({"stopped, false", "killed, false", "stopped, true"})
    void aStoreOfFormat1OpensWhole(String ending, boolean onlyItsLog) throws IOException {
        unpack(ending);
        if (onlyItsLog) {
            rig.keepOnlyTheLog();
        }

        rig.open();
        pass(Duration.ZERO);

        assertThat(bodiesIn("orders", 0)).isEqualTo(ORDERS);
        assertThat(rig.byKey("orders", "order-7")).hasSize(1);
        assertThat(rig.store.offsets().committed("billing", "orders", 0)).hasValue(12);
        assertThat(popJobs()).containsExactlyInAnyOrder("retry-unread", "unread");
        assertEachPendingOrderComesOnceAndNotEarly();
        assertThat(popJobs()).containsExactlyInAnyOrder("leased", "retry-leased");
        rig.stop();
        assertHealthy();
    }

    @Test
    void theLeasesOfFormat1CanBeAcknowledgedAndExtended() throws IOException {
        unpack("killed");
        rig.open();
        pass(Duration.ZERO);
        assertThat(popJobs()).hasSize(2);
        DeliveryService delivery = rig.store.delivery();
        List<Lease> leases = rig.await(delivery.listPending(PendingRecord.LEASES, 0, 10, Lease::of))
                .items();
        assertThat(leases).hasSize(2);

        rig.await(delivery.acknowledge(leases.subList(0, 1), false));
        assertThat(rig.await(delivery.extend(leases.get(1), Duration.ofDays(2).toMillis(), false, true)))
                .isPresent();

        pass(Duration.ofDays(1));
        assertThat(popJobs()).isEmpty();
        pass(Duration.ofDays(1));
        assertThat(popJobs()).hasSize(1);
    }

    @Test
    void aStoreOfFormat1VerifiesAsItIs() throws IOException {
        unpack("stopped");

        assertHealthy();
    }
}
