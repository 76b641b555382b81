package io.keelmq.store.internal.checkpoint;

import io.keelmq.commitlog.internal.disk.Time;
import java.util.concurrent.TimeUnit;

/**
 * Decides when a checkpoint is due: often enough for a short replay after a crash, and seldom enough to take a small share
 * of the CPU. Progress is the dispatcher's position, plus one for each repair. Not thread-safe.
 */
final class CheckpointSchedule {
    private static final long BUSY_INTERVAL_NANOS = TimeUnit.SECONDS.toNanos(5);

    /** Traffic counts as stopped after this long without progress. */
    private static final long QUIET_NANOS = TimeUnit.SECONDS.toNanos(1);

    private static final long BUSY_CHECK_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    /** Under heavy load, a time interval alone would leave gigabytes to replay. */
    private static final long MAX_REPLAY_BYTES = 128 << 20;

    /**
     * The pause grows with a checkpoint's cost. That cost is estimated from its size, because under load its duration is
     * mostly waiting for the disk or a CPU, and a long pause would come just when the log grows fastest.
     */
    private static final int PAUSE_PER_COST = 10;

    /** About what it takes to create and flush the files of a queue. */
    private static final long COST_PER_QUEUE_NANOS = TimeUnit.MICROSECONDS.toNanos(100);

    /** About what it takes to put a topic, an offset or the like into the checkpoint and {@code config/}. */
    private static final long COST_PER_ENTRY_NANOS = TimeUnit.MICROSECONDS.toNanos(5);

    /** A longer pause would leave too much to replay. */
    private static final long MAX_PAUSE_NANOS = TimeUnit.SECONDS.toNanos(10);

    private final Time time;
    private long savedProgress = -1;
    private long seenProgress = -1;
    private long firstProgress = -1;
    private long progressedAtNanos;
    private long beganAtNanos;
    private long endedAtNanos;
    private long durationNanos;
    private long costNanos;

    CheckpointSchedule(Time time) {
        this.time = time;
        endedAtNanos = time.monotonicNanos();
    }

    /** A checkpoint is due at intervals under traffic, when much has been written, and when traffic has stopped. */
    boolean isDue(long progress) {
        if (firstProgress < 0) {
            firstProgress = progress;
        }
        if (progress != seenProgress) {
            seenProgress = progress;
            progressedAtNanos = time.monotonicNanos();
        }
        boolean farBehind = progress - Math.max(firstProgress, savedProgress) >= MAX_REPLAY_BYTES;
        long pauseNanos = Math.min(MAX_PAUSE_NANOS, PAUSE_PER_COST * costNanos);
        if (!farBehind) {
            pauseNanos = Math.max(Math.max(pauseNanos, durationNanos), isQuiet() ? 0 : BUSY_INTERVAL_NANOS);
        }
        return progress != savedProgress && hasPaused(pauseNanos);
    }

    long nanosUntilNextCheck() {
        return isQuiet() ? QUIET_NANOS : BUSY_CHECK_NANOS;
    }

    /** In a replay a checkpoint delays the start, and pays off only if that is interrupted. */
    boolean isDueInReplay(int queues) {
        long expectedNanos = Math.max(durationNanos, COST_PER_QUEUE_NANOS * queues);
        return hasPaused(Math.max(BUSY_INTERVAL_NANOS, PAUSE_PER_COST * expectedNanos));
    }

    private boolean isQuiet() {
        return time.monotonicNanos() - progressedAtNanos >= QUIET_NANOS;
    }

    private boolean hasPaused(long nanos) {
        return time.monotonicNanos() - endedAtNanos >= nanos;
    }

    /** Records that a checkpoint starts. Unless {@link #saved} follows, it has failed, and the next one waits a second. */
    void begin() {
        beganAtNanos = time.monotonicNanos();
        costNanos = Math.max(costNanos, QUIET_NANOS / PAUSE_PER_COST);
    }

    void saved(long progress, int grownQueues, int entries) {
        savedProgress = progress;
        costNanos = COST_PER_QUEUE_NANOS * grownQueues + COST_PER_ENTRY_NANOS * entries;
    }

    /** Records that a checkpoint has ended, saved or not. */
    void end() {
        endedAtNanos = time.monotonicNanos();
        durationNanos = endedAtNanos - beganAtNanos;
    }
}
