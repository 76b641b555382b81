package io.keelmq.commitlog.internal;

/** Describes a range [from, to) of the CommitLog that holds no valid record. */
public record DamagedRange(long from, long to) {
    public long bytes() {
        return to - from;
    }
}
