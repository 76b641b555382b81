package io.keelmq.store.internal.behaviour;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Duration;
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
    void aStoreOfFormat1VerifiesAsItIs() throws IOException {
        unpack("stopped");

        assertHealthy();
    }
}
