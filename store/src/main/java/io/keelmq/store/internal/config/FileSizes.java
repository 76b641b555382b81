package io.keelmq.store.internal.config;

/**
 * Holds the sizes of CommitLog, ConsumeQueue and index files. An existing store keeps the sizes that it has.
 *
 * @param logFileBytes {@code mappedFileSizeCommitLog}
 * @param queueFileEntries {@code mappedFileSizeConsumeQueue} divided by 20, rounded up
 * @param indexSlots {@code maxHashSlotNum}
 * @param indexEntries {@code maxIndexNum}, which includes the unused entry 0
 */
public record FileSizes(int logFileBytes, int queueFileEntries, int indexSlots, int indexEntries) {
    public static final FileSizes DEFAULT = new FileSizes(1 << 30, 300_000, 5_000_000, 20_000_000);
    public static final int MIN_LOG_FILE_BYTES = 4096;

    public FileSizes {
        if (logFileBytes < MIN_LOG_FILE_BYTES || queueFileEntries < 1 || indexSlots < 1 || indexEntries < 2) {
            throw new IllegalArgumentException("a file size is too small");
        }
    }
}
