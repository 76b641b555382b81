package io.keelmq.replication.internal;

import io.keelmq.store.internal.state.FieldCodec;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.Stream;

/**
 * Remembers the last committed entry of each recent term, oldest first. After an operator has accepted a loss, this
 * reveals nodes that have applied entries which the replica set no longer has.
 */
record TermHistory(List<TermEnd> ends) {
    static final TermHistory EMPTY = new TermHistory(List.of());

    private static final int MAX_TERMS = 1000;

    record TermEnd(long term, long lastIndex) {}

    TermHistory with(long term, long lastIndex) {
        Stream<TermEnd> kept = ends.stream().skip(ends.size() < MAX_TERMS ? 0 : 1);
        return new TermHistory(
                Stream.concat(kept, Stream.of(new TermEnd(term, lastIndex))).toList());
    }

    /** Whether this entry of a finished term is certainly not part of the history. */
    boolean excludes(long term, long index) {
        return !ends.isEmpty()
                && term >= ends.get(0).term()
                && ends.stream().noneMatch(end -> end.term() == term && end.lastIndex() >= index);
    }

    void writeTo(FieldCodec out) {
        out.putList(ends, (fields, end) -> fields.putLong(end.term()).putLong(end.lastIndex()));
    }

    static TermHistory read(ByteBuffer in) {
        return new TermHistory(FieldCodec.getList(in, source -> new TermEnd(source.getLong(), source.getLong())));
    }
}
