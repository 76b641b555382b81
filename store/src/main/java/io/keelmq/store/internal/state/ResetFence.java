package io.keelmq.store.internal.state;

import java.nio.ByteBuffer;

/**
 * Protects an offset reset from the commits of consumers that have not seen it yet. It lasts only while the group's
 * offset equals {@code offset}.
 *
 * @param id distinguishes two resets to the same offset
 * @param hadConsumers whether the group had running consumers when it was reset
 */
public record ResetFence(long id, long offset, boolean hadConsumers) {
    public static final ResetFence NONE = new ResetFence(0, -1, false);

    void writeTo(FieldCodec out) {
        out.putLong(id).putLong(offset).putFlag(hadConsumers);
    }

    static ResetFence read(ByteBuffer in) {
        return new ResetFence(in.getLong(), in.getLong(), FieldCodec.getFlag(in));
    }
}
