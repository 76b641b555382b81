package io.keelmq.commitlog.internal.disk;

import java.io.IOException;
import java.nio.ByteBuffer;

/** Writes zeros to a file, and checks whether a range of a file is all zeros. */
public final class Zeros {
    public static final int MAX_BYTES = 256 << 10;
    private static final ByteBuffer ZEROS = ByteBuffer.allocateDirect(MAX_BYTES).asReadOnlyBuffer();

    private Zeros() {}

    /** Returns a buffer of {@code count} zeros, at most {@link #MAX_BYTES}. */
    public static ByteBuffer of(int count) {
        return ZEROS.slice(0, count);
    }

    public static void write(DiskFile file, long from, long to) throws IOException {
        for (long at = from; at < to; at += MAX_BYTES) {
            file.write(of((int) Math.min(MAX_BYTES, to - at)), at);
        }
    }

    public static boolean isAllZero(DiskFile file, long from, long to) throws IOException {
        ByteBuffer chunk = ByteBuffer.allocate((int) Math.min(MAX_BYTES, to - from));
        for (long at = from; at < to; at += MAX_BYTES) {
            file.read(chunk.clear().limit((int) Math.min(MAX_BYTES, to - at)), at);
            if (chunk.flip().mismatch(of(chunk.limit())) >= 0) {
                return false;
            }
        }
        return true;
    }
}
