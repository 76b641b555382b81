package io.keelmq.store.internal.read;

import io.keelmq.message.internal.RecordView;
import java.util.function.LongPredicate;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Selects the messages that a pull or pop returns. A null part accepts every message.
 *
 * @param tagHashes rejects messages by their ConsumeQueue entries, without reading them
 * @param groupPolicy is applied before the other two
 */
public record ReadFilter(
        @Nullable LongPredicate tagHashes,
        @Nullable Predicate<RecordView> predicate,
        @Nullable GroupFilterPolicy groupPolicy) {
    public static final ReadFilter ALL = new ReadFilter(null, null, null);
}
