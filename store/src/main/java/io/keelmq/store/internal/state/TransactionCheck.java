package io.keelmq.store.internal.state;

import java.nio.ByteBuffer;

/**
 * How often a half message has been checked back, and when the next check is due. It overrides what the record says.
 *
 * @param position of the record; after a power loss, another record can have the same queue offset
 * @param dueMillis {@link PendingRecord#NEVER} after the last check
 */
public record TransactionCheck(long position, int count, long dueMillis) {
    void writeTo(FieldCodec out) {
        out.putLong(position).putInt(count).putLong(dueMillis);
    }

    static TransactionCheck read(ByteBuffer in) {
        return new TransactionCheck(in.getLong(), in.getInt(), in.getLong());
    }
}
