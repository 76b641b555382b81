package io.keelmq.store.internal.simulation;

import io.keelmq.commitlog.internal.disk.Disk;

/** Simulates the free space of the disk, which another program fills and frees at random. */
final class FreeSpace {
    private static final long TOTAL_BYTES = 1L << 32;
    private static final long PLENTY_BYTES = TOTAL_BYTES / 2;

    private long freeBytes = PLENTY_BYTES;

    void leave(long bytes) {
        freeBytes = bytes;
    }

    void leavePlenty() {
        freeBytes = PLENTY_BYTES;
    }

    boolean isScarce() {
        return freeBytes < PLENTY_BYTES / 2;
    }

    boolean take(int bytes) {
        boolean enough = freeBytes >= bytes;
        freeBytes -= enough ? bytes : 0;
        return enough;
    }

    void giveBack(int bytes) {
        freeBytes += bytes;
    }

    Disk.Space report() {
        return new Disk.Space(TOTAL_BYTES, freeBytes);
    }
}
