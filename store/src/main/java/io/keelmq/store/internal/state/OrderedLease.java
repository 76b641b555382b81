package io.keelmq.store.internal.state;

import java.nio.ByteBuffer;
import java.util.List;

/**
 * Holds the unacknowledged messages that an ordered POP has leased from one queue. It is valid only while the group's
 * offset is at the first of them.
 *
 * @param next the offset at which the group continues after them
 */
public record OrderedLease(long popTimeMillis, String attemptId, long next, List<Held> held) {
    public record Held(long offset, long untilMillis, int redeliveries) {}

    /** Returns the consumer offset that goes with this lease. */
    public long firstOffset() {
        return held.isEmpty() ? next : held.get(0).offset();
    }

    public OrderedLease with(List<Held> value) {
        return new OrderedLease(popTimeMillis, attemptId, next, value);
    }

    void writeTo(FieldCodec out) {
        out.putLong(popTimeMillis).putText(attemptId).putLong(next);
        out.putList(
                held,
                (fields, one) ->
                        fields.putLong(one.offset).putLong(one.untilMillis).putInt(one.redeliveries));
    }

    static OrderedLease read(ByteBuffer in) {
        return new OrderedLease(
                in.getLong(),
                FieldCodec.getText(in),
                in.getLong(),
                FieldCodec.getList(in, one -> new Held(one.getLong(), one.getLong(), one.getInt())));
    }
}
