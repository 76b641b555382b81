package io.keelmq.core.internal.stats;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class WindowedCounterTest {
    private static long seconds(long count) {
        return TimeUnit.SECONDS.toNanos(count);
    }

    @Test
    void aWindowForgetsWhatIsOlderThanIt() {
        WindowedCounter counter = new WindowedCounter(500, 0);
        for (int second = 1; second <= 600; second++) {
            counter.update(500 + 10L * Math.min(second, 300), seconds(second));
            if (second == 300) {
                assertThat(counter.over(WindowedCounter.Window.MINUTE).perSecond())
                        .isEqualTo(10);
            }
        }
        assertThat(counter.over(WindowedCounter.Window.MINUTE)).isEqualTo(WindowedCounter.Growth.NONE);
        assertThat(counter.over(WindowedCounter.Window.HOUR)).isEqualTo(new WindowedCounter.Growth(3000, 5));
    }

    @Test
    void aTotalThatFallsHasNotGrown() {
        WindowedCounter counter = new WindowedCounter(100, 0);
        counter.update(0, seconds(10));
        counter.update(40, seconds(20));
        assertThat(counter.over(WindowedCounter.Window.MINUTE)).isEqualTo(new WindowedCounter.Growth(40, 2));
    }
}
