package io.keelmq.commitlog.internal.disk;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * Abstracts all of the store's file operations, so that tests can simulate a disk. A write is durable once its file is
 * flushed. A creation, move or deletion is durable once its directory is flushed.
 */
public interface Disk {
    /** The size of a file system, and how much of it this process can still use. */
    record Space(long totalBytes, long freeBytes) {
        public double usedPercent() {
            return totalBytes == 0 ? 0 : 100.0 * (totalBytes - freeBytes) / totalBytes;
        }
    }

    /** Opens a file for reading and writing, and creates it empty if there is none. Its directory must exist. */
    DiskFile openOrCreate(Path file) throws IOException;

    /** Opens a file for reading; throws {@link NoSuchFileException} if there is none. */
    DiskFile openToRead(Path file) throws IOException;

    boolean exists(Path path);

    boolean isDirectory(Path path);

    /** Whether this process may create files in the directory. */
    default boolean isWritable(Path directory) {
        return true;
    }

    /** The names in a directory, sorted; none if there is no such directory. */
    List<String> list(Path directory) throws IOException;

    /** The length of a file; -1 if there is none. */
    long size(Path file) throws IOException;

    /** Returns the position after the file's last non-zero byte. */
    long dataEnd(Path file) throws IOException;

    long modifiedEpochMillis(Path file) throws IOException;

    /** Creates a directory and its missing parents. */
    void createDirectories(Path directory) throws IOException;

    void flushDirectory(Path directory) throws IOException;

    /**
     * Flushes the whole file system that holds a directory, if that is possible and cheaper than flushing this many files
     * one by one. If it returns false, the caller must flush its files itself.
     */
    default boolean tryFlushFileSystem(Path directory, int files) throws IOException {
        return false;
    }

    /** Returns how many threads should share a long series of operations on different files. */
    default int parallelism() {
        return 1;
    }

    /** Renames a file within its directory, atomically replacing the target. */
    void move(Path from, Path to) throws IOException;

    /** Deletes a file or an empty directory, if it is there. */
    void delete(Path path) throws IOException;

    Space space(Path directory) throws IOException;

    /** Locks the file's first byte, creating the file if needed. Returns empty if the lock is already held. */
    Optional<Closeable> tryLock(Path file) throws IOException;
}
