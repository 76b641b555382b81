package io.keelmq.store.internal.behaviour;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelmq.store.internal.read.TimeSearch;
import io.keelmq.store.internal.state.TopicConfig;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Tests searches by time after the broker's clock has jumped back. */
class ClockJumpTest extends StoreTestBase {
    private long startMillis;

    private void sendAt(int... seconds) throws IOException {
        for (int second : seconds) {
            rig.nowMillis = startMillis + 1000L * second;
            rig.send("orders", 0);
        }
    }

    private long search(int second, boolean upper) throws IOException {
        return rig.await(rig.store.reader().offsetAt("orders", 0, startMillis + 1000L * second, upper));
    }

    private void assertSearches() throws IOException {
        assertThat(List.of(search(15, false), search(25, false), search(31, false), search(50, false)))
                .containsExactly(1L, 2L, 9L, 10L);
        assertThat(List.of(search(0, true), search(3, true), search(10, true), search(50, true)))
                .containsExactly(0L, 7L, 8L, 9L);
        assertThat(rig.await(rig.store.reader().offsetsBetween("orders", 0, startMillis + 5000, startMillis + 10_000)))
                .containsExactly(
                        new TimeSearch.SortedRange(0, 1),
                        new TimeSearch.SortedRange(4, 6),
                        new TimeSearch.SortedRange(8, 9));
    }

    @Test
    void searchesByTimeFindTheFirstAndTheLastMatchAlsoAfterARestartOrRebuild() throws IOException {
        startMillis = rig.nowMillis;
        rig.open().store.metadata().putTopic(TopicConfig.of("orders", 1));
        sendAt(10, 20, 30, 4, 5, 6);
        rig.stop();
        rig.nowMillis = startMillis; // the second jump falls between two runs
        rig.open();
        sendAt(1, 2, 7, 40);
        assertSearches();

        rig.stop();
        rig.open();
        assertSearches();

        rig.kill();
        rig.keepOnlyTheLog();
        rig.open();
        assertSearches();
    }
}
