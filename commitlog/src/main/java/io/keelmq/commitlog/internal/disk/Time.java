package io.keelmq.commitlog.internal.disk;

/** Abstracts the wall clock and the monotonic clock, so that tests can control time. */
public interface Time {
    Time SYSTEM = new Time() {
        @Override
        public long epochMillis() {
            return System.currentTimeMillis();
        }

        @Override
        public long monotonicNanos() {
            return System.nanoTime();
        }
    };

    /** Returns the wall-clock time, for timestamps. It may jump either way, so do not measure durations with it. */
    long epochMillis();

    long monotonicNanos();
}
