package io.keelmq.tools.internal.store;

import io.keelmq.commitlog.internal.disk.EntryFile;
import io.keelmq.indexfile.internal.IndexLayout;
import io.keelmq.store.internal.config.FileSizes;
import io.keelmq.store.internal.offline.OfflineStore;
import io.keelmq.store.internal.offline.SizeOverrides;
import io.keelmq.tools.internal.Units;
import io.keelmq.tools.internal.UsageException;
import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/**
 * Holds the options that all subcommands of {@code store.sh} share: the store's paths and file sizes, and the output
 * format.
 */
final class StoreOptions {
    private static final int MAX_INDEX_SLOTS = (Integer.MAX_VALUE - IndexLayout.HEADER_BYTES) / Integer.BYTES;

    @Option(
            names = "--store",
            paramLabel = "DIR",
            scope = ScopeType.INHERIT,
            description = "The store (storePathRootDir). Default: data in the installation.")
    @Nullable
    Path root;

    @Option(
            names = "--commitlog",
            paramLabel = "DIR",
            scope = ScopeType.INHERIT,
            description = "The log (storePathCommitLog). Default: commitlog in the store.")
    @Nullable
    Path logDirectory;

    @Option(
            names = "--log-file-size",
            paramLabel = "SIZE",
            scope = ScopeType.INHERIT,
            description = "mappedFileSizeCommitLog, where the files cannot tell.")
    @Nullable
    String logFileSize;

    @Option(
            names = "--queue-file-size",
            paramLabel = "SIZE",
            scope = ScopeType.INHERIT,
            description = "mappedFileSizeConsumeQueue, where the files cannot tell.")
    @Nullable
    String queueFileSize;

    @Option(
            names = "--index-slots",
            paramLabel = "N",
            scope = ScopeType.INHERIT,
            description = "maxHashSlotNum, where the files cannot tell.")
    @Nullable
    Integer indexSlots;

    @Option(
            names = "--index-entries",
            paramLabel = "N",
            scope = ScopeType.INHERIT,
            description = "maxIndexNum, where the files cannot tell.")
    @Nullable
    Integer indexEntries;

    @Option(names = "--json", scope = ScopeType.INHERIT, description = "Print JSON, one object a line.")
    boolean json;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = ScopeType.INHERIT,
            description = "Show this help.")
    boolean help;

    OfflineStore open() throws IOException {
        Integer queueBytes = size("--queue-file-size", queueFileSize, 1);
        SizeOverrides sizes = new SizeOverrides(
                size("--log-file-size", logFileSize, FileSizes.MIN_LOG_FILE_BYTES),
                queueBytes == null ? null : (queueBytes - 1) / EntryFile.ENTRY_BYTES + 1,
                count("--index-slots", indexSlots, 1, MAX_INDEX_SLOTS),
                count("--index-entries", indexEntries, 2, Integer.MAX_VALUE / EntryFile.ENTRY_BYTES));
        Path store = (root != null ? root : Path.of(System.getProperty("keelmq.home", ""), "data")).toAbsolutePath();
        return OfflineStore.open(
                store, logDirectory != null ? logDirectory.toAbsolutePath() : store.resolve("commitlog"), sizes);
    }

    private static @Nullable Integer size(String option, @Nullable String text, int min) {
        return text == null
                ? null
                : (int) UsageException.checkRange(option, Units.parseBytes(option, text), min, Integer.MAX_VALUE);
    }

    private static @Nullable Integer count(String option, @Nullable Integer value, int min, int max) {
        return value == null ? null : (int) UsageException.checkRange(option, value, min, max);
    }
}
