package io.keelmq.commitlog.internal;

/** A stretch [from, to) of the log that holds no sound record. */
public record DamagedRange(long from, long to) {
    public long bytes() {
        return to - from;
    }
}
