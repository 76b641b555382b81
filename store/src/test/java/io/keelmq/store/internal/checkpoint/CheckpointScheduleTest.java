package io.keelmq.store.internal.checkpoint;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelmq.commitlog.internal.disk.Time;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class CheckpointScheduleTest implements Time {
    private static final long MIB = 1 << 20;

    private final CheckpointSchedule schedule = new CheckpointSchedule(this);
    private long nowMillis;
    private long progress;

    @Override
    public long epochMillis() {
        return nowMillis;
    }

    @Override
    public long monotonicNanos() {
        return TimeUnit.MILLISECONDS.toNanos(nowMillis);
    }

    private void save(long millis, int queues) {
        schedule.begin();
        nowMillis += millis;
        schedule.saved(progress, queues, queues);
        schedule.end();
    }

    /** Checks as the store does, while the log grows at this rate. Gives up after a minute. */
    private long millisUntilDue(long bytesPerSecond) {
        long start = nowMillis;
        while (!schedule.isDue(progress) && nowMillis - start < 60_000) {
            long millis = TimeUnit.NANOSECONDS.toMillis(schedule.nanosUntilNextCheck());
            nowMillis += millis;
            progress += bytesPerSecond * millis / 1000;
        }
        return nowMillis - start;
    }

    @Test
    void aCheckpointThatWaitedLongForTheDiskDoesNotLetTheLogRunAhead() {
        save(2000, 16);

        millisUntilDue(400 * MIB);

        assertThat(progress).isBetween(128 * MIB, 170 * MIB);
    }

    @Test
    void manyBusyQueuesLengthenThePauseToAtMostTenSeconds() {
        save(100, 2000);
        assertThat(millisUntilDue(400 * MIB)).isBetween(2000L, 2200L);
        save(100, 80_000);
        assertThat(millisUntilDue(400 * MIB)).isEqualTo(10_000);
    }

    @Test
    void lightTrafficIsSavedEveryFiveSecondsAndOnceWhenItStops() {
        save(10, 1);
        assertThat(millisUntilDue(1000)).isEqualTo(5000);
        save(10, 1);
        progress++;
        assertThat(millisUntilDue(0)).isEqualTo(1000);
        save(10, 1);
        assertThat(millisUntilDue(0)).isEqualTo(60_000);
    }

    @Test
    void aFailedCheckpointIsTriedAgainAfterASecond() {
        progress = 1000 * MIB;
        assertThat(schedule.isDue(progress)).as("right after a start").isFalse();
        progress = 2000 * MIB;
        schedule.begin();
        schedule.end();

        assertThat(millisUntilDue(MIB)).isEqualTo(1000);
    }
}
