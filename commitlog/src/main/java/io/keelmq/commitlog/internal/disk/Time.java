package io.keelmq.commitlog.internal.disk;

/** The clock seam. */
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

    /** Stamps messages. It may jump either way, so it never times a wait. */
    long epochMillis();

    long monotonicNanos();
}
