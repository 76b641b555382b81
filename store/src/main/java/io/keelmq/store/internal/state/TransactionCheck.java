package io.keelmq.store.internal.state;

import java.nio.ByteBuffer;

/**
 * Records how often a half message has been checked, and when the next check is due. It overrides the values in the
 * message's record.
 *
 * @param position the record's CommitLog offset, since after a power loss another record can have the same queue offset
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
