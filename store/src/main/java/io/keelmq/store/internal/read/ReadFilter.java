package io.keelmq.store.internal.read;

import io.keelmq.message.internal.RecordView;
import java.util.function.LongPredicate;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Which messages a reader wants. A part that is null lets all pass.
 *
 * @param tagHashes turns down messages by their queue entries, unread
 * @param groupPolicy has a say before the other two
 */
public record ReadFilter(
        @Nullable LongPredicate tagHashes,
        @Nullable Predicate<RecordView> predicate,
        @Nullable GroupFilterPolicy groupPolicy) {
    public static final ReadFilter ALL = new ReadFilter(null, null, null);
}
