package io.keelmq.broker.internal.stats;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class TallyTest {
    private static long seconds(long count) {
        return TimeUnit.SECONDS.toNanos(count);
    }

    @Test
    void aWindowForgetsWhatIsOlderThanIt() {
        Tally tally = new Tally(500, 0);
        for (int second = 1; second <= 600; second++) {
            tally.update(500 + 10L * Math.min(second, 300), seconds(second));
            if (second == 300) {
                assertThat(tally.over(Tally.Window.MINUTE).perSecond()).isEqualTo(10);
            }
        }
        assertThat(tally.over(Tally.Window.MINUTE)).isEqualTo(Tally.Growth.NONE);
        assertThat(tally.over(Tally.Window.HOUR)).isEqualTo(new Tally.Growth(3000, 5));
    }

    @Test
    void aTotalThatFallsHasNotGrown() {
        Tally tally = new Tally(100, 0);
        tally.update(0, seconds(10));
        tally.update(40, seconds(20));
        assertThat(tally.over(Tally.Window.MINUTE)).isEqualTo(new Tally.Growth(40, 2));
    }
}
