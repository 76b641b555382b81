package io.keelmq.commitlog.internal.disk;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Implements {@link Disk} on the real file system. Interrupting a thread closes the file that it is using, so store
 * threads are never interrupted.
 */
public final class SystemDisk implements Disk {
    public static final Disk INSTANCE = new SystemDisk();

    private static final boolean FLUSHES_DIRECTORIES =
            !System.getProperty("os.name").startsWith("Windows");
    /**
     * Closing any descriptor of a file drops the process's POSIX locks on it, so a locked file must not be opened
     * again.
     */
    private static final Set<Path> LOCKED = ConcurrentHashMap.newKeySet();

    /** More than a small machine has CPUs, because a thread may be waiting for a read. */
    private static final int PARALLELISM = 4;

    private SystemDisk() {}

    @Override
    public DiskFile openOrCreate(Path file) throws IOException {
        return new SystemFile(
                file,
                FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.READ, StandardOpenOption.WRITE));
    }

    @Override
    public DiskFile openToRead(Path file) throws IOException {
        return new SystemFile(file, FileChannel.open(file, StandardOpenOption.READ));
    }

    @Override
    public boolean exists(Path path) {
        return Files.exists(path);
    }

    @Override
    public boolean isDirectory(Path path) {
        return Files.isDirectory(path);
    }

    @Override
    public List<String> list(Path directory) throws IOException {
        List<String> names = new ArrayList<>();
        try (var entries = Files.newDirectoryStream(directory)) {
            for (Path entry : entries) {
                names.add(String.valueOf(entry.getFileName()));
            }
        } catch (NoSuchFileException | NotDirectoryException e) {
            return List.of();
        }
        Collections.sort(names);
        return names;
    }

    @Override
    public long size(Path file) throws IOException {
        return Files.exists(file) ? Files.size(file) : -1;
    }

    @Override
    public long dataEnd(Path file) throws IOException {
        return DataEnd.of(file);
    }

    @Override
    public long modifiedEpochMillis(Path file) throws IOException {
        return Files.getLastModifiedTime(file).toMillis();
    }

    @Override
    public void createDirectories(Path directory) throws IOException {
        if (!Files.isDirectory(directory)) { // createDirectories rejects a link to a directory before Java 20
            Files.createDirectories(directory);
        }
    }

    @Override
    public void flushDirectory(Path directory) throws IOException {
        // This process cannot have changed an unwritable directory, and a read-only file system may refuse the fsync.
        if (FLUSHES_DIRECTORIES && (Files.isWritable(directory) || !Files.exists(directory))) {
            try (FileChannel channel = FileChannel.open(directory, StandardOpenOption.READ)) {
                SystemFile.flush(directory, channel, true);
            }
        }
    }

    @Override
    public boolean tryFlushFileSystem(Path directory, int files) {
        return files >= FileSystemFlush.MIN_FILES && FileSystemFlush.run(directory);
    }

    @Override
    public int parallelism() {
        return PARALLELISM;
    }

    @Override
    public boolean isWritable(Path directory) {
        return Files.isWritable(directory) && Files.isExecutable(directory);
    }

    @Override
    public void move(Path from, Path to) throws IOException {
        Files.move(from, to, StandardCopyOption.ATOMIC_MOVE);
    }

    @Override
    public void delete(Path path) throws IOException {
        Files.deleteIfExists(path);
    }

    @Override
    public Space space(Path directory) {
        File file = directory.toFile(); // unlike a FileStore, it does not read the mount table each time
        return new Space(file.getTotalSpace(), file.getUsableSpace());
    }

    @Override
    public Optional<Closeable> tryLock(Path file) throws IOException {
        Path key = file.resolveSibling(".").toRealPath().resolve(file.getFileName());
        if (!LOCKED.add(key)) {
            return Optional.empty();
        }
        FileChannel channel = null;
        try {
            channel = lockedChannel(file);
        } finally {
            if (channel == null) {
                LOCKED.remove(key);
            }
        }
        return Optional.ofNullable(channel).map(held -> () -> {
            try {
                held.close();
            } finally {
                LOCKED.remove(key);
            }
        });
    }

    private static @Nullable FileChannel lockedChannel(Path file) throws IOException {
        FileChannel channel = FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.WRITE);
        boolean locked = false;
        try {
            locked = channel.tryLock(0, 1, false) != null;
            if (locked && channel.size() == 0) {
                label(channel);
            }
        } catch (OverlappingFileLockException heldByAnotherClassLoader) {
            return null;
        } finally {
            if (!locked) {
                channel.close();
            }
        }
        return locked ? channel : null;
    }

    private static void label(FileChannel channel) {
        try {
            channel.write(ByteBuffer.wrap("lock".getBytes(US_ASCII)), 0);
        } catch (IOException diskFull) {
            // RocketMQ writes this word and nothing reads it; the lock holds without it.
        }
    }
}
