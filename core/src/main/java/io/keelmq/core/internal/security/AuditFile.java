package io.keelmq.core.internal.security;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.keelmq.common.internal.file.PrivateFile;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;

/**
 * Appends lines to the audit log's file, which only its owner can read. A full file is renamed to {@code .1}, and so
 * on. Confined to one thread.
 */
final class AuditFile implements Closeable {
    private static final long FILE_BYTES = 32L << 20;
    private static final int OLD_FILES = 7;

    private final Path path;
    private final long fileBytes;
    private FileChannel channel;

    AuditFile(Path path) throws IOException {
        this(path, FILE_BYTES);
    }

    AuditFile(Path path, long fileBytes) throws IOException {
        this.path = path;
        this.fileBytes = fileBytes;
        channel = open(path);
    }

    private static FileChannel open(Path path) throws IOException {
        try {
            return PrivateFile.openToAppend(path);
        } catch (FileSystemException e) {
            throw new IOException(
                    "the audit log " + path + " cannot be written (" + e + "); name another in auditLogFile", e);
        }
    }

    void append(String line) throws IOException {
        if (!channel.isOpen() || !Files.exists(path) || channel.size() >= fileBytes) {
            channel.close();
            if (Files.exists(path) && Files.size(path) >= fileBytes) {
                roll();
            }
            channel = open(path);
        }
        for (ByteBuffer bytes = UTF_8.encode(line + "\n"); bytes.hasRemaining(); ) {
            channel.write(bytes);
        }
    }

    private void roll() throws IOException {
        for (int number = OLD_FILES; number > 0; number--) {
            Path newer = number == 1 ? path : Path.of(path + "." + (number - 1));
            if (Files.exists(newer)) {
                Files.move(newer, Path.of(path + "." + number), StandardCopyOption.REPLACE_EXISTING);
            }
        }
    }

    void flush() throws IOException {
        channel.force(false);
    }

    @Override
    public void close() throws IOException {
        channel.close();
    }
}
