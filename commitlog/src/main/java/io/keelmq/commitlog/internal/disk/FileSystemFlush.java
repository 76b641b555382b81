package io.keelmq.commitlog.internal.disk;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Flushes a whole Linux file system with {@code syncfs}, which takes a tenth of the time of an fsync for each of
 * thousands of files. Java 17 cannot make that system call, so this runs {@code sync -f}.
 */
final class FileSystemFlush {
    /** Starting a process takes a few milliseconds, and the flush also waits for what other programs have written. */
    static final int MIN_FILES = 256;

    /** On others, such as FUSE, {@code syncfs} may return before the data is durable. */
    private static final Set<String> SUPPORTED_TYPES = Set.of("ext4", "xfs", "btrfs", "overlay");

    /** Linux 5.8 and later. Before that, {@code syncfs} succeeds even if a file could not be written. */
    private static final Pattern SUPPORTED_KERNELS = Pattern.compile("5\\.([89]|\\d{2,})|([6-9]|\\d{2,})\\.");

    private FileSystemFlush() {}

    static boolean isReliable(String kernelVersion, String fileSystemType) {
        return SUPPORTED_KERNELS.matcher(kernelVersion).lookingAt() && SUPPORTED_TYPES.contains(fileSystemType);
    }

    /** Returns whether it succeeded. A failure may concern another program's file, so it is not an error. */
    static boolean run(Path directory) {
        try {
            return isReliable(
                            System.getProperty("os.version", ""),
                            Files.getFileStore(directory).type())
                    && new ProcessBuilder("sync", "-f", ".")
                                    .directory(directory.toFile())
                                    .redirectErrorStream(true)
                                    .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                                    .start()
                                    .waitFor()
                            == 0;
        } catch (IOException noSuchProgram) {
            return false;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        }
    }
}
