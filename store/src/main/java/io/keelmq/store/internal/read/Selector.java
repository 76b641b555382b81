package io.keelmq.store.internal.read;

import io.keelmq.message.internal.RecordView;
import java.util.function.LongPredicate;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Which messages a reader wants. A part that is null lets all pass, but for the last.
 *
 * @param tagHashes turns down messages by their queue entries, unread
 * @param wantedByOthers of those that it does not want, the ones that another member of its group does
 */
public record Selector(
        @Nullable LongPredicate tagHashes,
        @Nullable Predicate<RecordView> wanted,
        @Nullable Predicate<RecordView> wantedByOthers) {
    public static final Selector ALL = new Selector(null, null, null);
}
