package io.keelmq.store.internal.state;

import java.nio.ByteBuffer;

/**
 * Protects an offset reset from the commits of consumers that have not seen it yet. It lasts only while the group's
 * offset stands at {@code offset}.
 *
 * @param id tells two resets to the same offset apart
 * @param hadConsumers whether the group had running consumers when it was reset
 */
public record ResetHold(long id, long offset, boolean hadConsumers) {
    public static final ResetHold NONE = new ResetHold(0, -1, false);

    void writeTo(Fields out) {
        out.putLong(id).putLong(offset).putFlag(hadConsumers);
    }

    static ResetHold read(ByteBuffer in) {
        return new ResetHold(in.getLong(), in.getLong(), Fields.getFlag(in));
    }
}
