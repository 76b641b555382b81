package io.keelmq.store.internal.offline;

import static java.util.Objects.requireNonNullElse;

import io.keelmq.store.internal.config.FileSizes;
import org.jspecify.annotations.Nullable;

/** Holds the file sizes that an operator gave on the command line. A null size is detected from the files. */
public record SizeOverrides(
        @Nullable Integer logFileBytes,
        @Nullable Integer queueFileEntries,
        @Nullable Integer indexSlots,
        @Nullable Integer indexEntries) {

    public static final SizeOverrides NONE = new SizeOverrides(null, null, null, null);

    /** Returns the given sizes, with the missing ones taken from {@code others}. */
    FileSizes over(FileSizes others) {
        return new FileSizes(
                requireNonNullElse(logFileBytes, others.logFileBytes()),
                requireNonNullElse(queueFileEntries, others.queueFileEntries()),
                requireNonNullElse(indexSlots, others.indexSlots()),
                requireNonNullElse(indexEntries, others.indexEntries()));
    }

    boolean describeIndex() {
        return indexSlots != null || indexEntries != null;
    }
}
