package io.keelmq.commitlog.internal.disk;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Optional;

/** Provides operations on whole files and directory trees, such as atomic replacement, on top of {@link Disk}. */
public final class DiskOperations {
    private DiskOperations() {}

    /** Empty if there is no such file. */
    public static Optional<byte[]> readAll(Disk disk, Path path) throws IOException {
        try (DiskFile file = disk.openToRead(path)) {
            byte[] content = new byte[Math.toIntExact(file.size())];
            file.read(ByteBuffer.wrap(content), 0);
            return Optional.of(content);
        } catch (NoSuchFileException e) {
            return Optional.empty();
        }
    }

    /** Replaces a file's content atomically and durably. */
    public static void replace(Disk disk, Path path, byte[] content) throws IOException {
        Path backup = path.resolveSibling(path.getFileName() + ".new");
        createDirectoriesDurably(disk, parentOf(path));
        disk.delete(backup);
        try (DiskFile file = disk.openOrCreate(backup)) {
            file.write(ByteBuffer.wrap(content), 0);
            file.flush();
        }
        disk.move(backup, path);
        disk.flushDirectory(parentOf(path));
    }

    /** Opens a file for writing, creating it and its directories as needed, and gives it at least this size. */
    public static DiskFile openSized(Disk disk, Path path, long sizeBytes) throws IOException {
        DiskFile file;
        try {
            file = disk.openOrCreate(path);
        } catch (NoSuchFileException noDirectory) {
            disk.createDirectories(parentOf(path));
            file = disk.openOrCreate(path);
        }
        try {
            file.extendTo(sizeBytes);
            return file;
        } catch (IOException e) {
            file.close();
            throw e;
        }
    }

    public static void createDirectoriesDurably(Disk disk, Path directory) throws IOException {
        if (!disk.isDirectory(directory)) {
            Path parent = parentOf(directory);
            createDirectoriesDurably(disk, parent);
            disk.createDirectories(directory);
            disk.flushDirectory(parent);
        }
    }

    public static void flushAncestors(Disk disk, Path path) throws IOException {
        for (Path above = path.toAbsolutePath().getParent(); above != null; above = above.getParent()) {
            disk.flushDirectory(above);
        }
    }

    /** Flushes a file or directory, if it exists. */
    public static void flushIfPresent(Disk disk, Path path) throws IOException {
        try {
            if (disk.isDirectory(path)) {
                disk.flushDirectory(path);
            } else {
                try (DiskFile file = disk.openToRead(path)) {
                    file.flush();
                }
            }
        } catch (NoSuchFileException deletedMeanwhile) {
            // A deleted file needs no flush.
        }
    }

    public static void deleteTree(Disk disk, Path path) throws IOException {
        for (String name : disk.list(path)) {
            deleteTree(disk, path.resolve(name));
        }
        disk.delete(path);
    }

    public static Path parentOf(Path path) {
        return requireNonNull(path.toAbsolutePath().getParent());
    }
}
