package io.keelmq.store.internal.pending;

import io.keelmq.store.internal.state.FieldCodec;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.BitSet;

/**
 * Summarizes 256 consecutive pending records, for the pending index and the checkpoint. Their exact due times are in
 * the ConsumeQueue.
 *
 * @param open has a bit for each record that is still pending
 * @param dueMillis no record is due before this
 * @param bytes the approximate size of those records
 */
public record PendingBlock(long firstId, BitSet open, long dueMillis, long bytes) {
    public static final int SIZE = 256;

    public void writeTo(FieldCodec out) {
        out.putLong(firstId).putLong(dueMillis).putLong(bytes);
        for (long word : Arrays.copyOf(open.toLongArray(), SIZE / Long.SIZE)) {
            out.putLong(word);
        }
    }

    public static PendingBlock read(ByteBuffer in) {
        long firstId = in.getLong();
        long dueMillis = in.getLong();
        long bytes = in.getLong();
        long[] words = new long[SIZE / Long.SIZE];
        Arrays.setAll(words, word -> in.getLong());
        return new PendingBlock(firstId, BitSet.valueOf(words), dueMillis, bytes);
    }
}
