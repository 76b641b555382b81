package io.keelmq.commitlog.internal.disk;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Keeps a few files open between reads, because opening one costs several times more than a small read. A read takes the
 * file for itself, or opens it again, so no thread waits for another's read. Thread-safe.
 */
public final class ReadHandles implements RangeReader, Closeable {
    private final Disk disk;
    private final Map<Path, DiskFile> idle = new ConcurrentHashMap<>();
    private volatile boolean closed;

    public ReadHandles(Disk disk) {
        this.disk = disk;
    }

    @Override
    public byte[] read(Path path, long at, int count) throws IOException {
        if (closed) {
            throw new NoSuchFileException(path.toString());
        }
        DiskFile file = idle.remove(path);
        if (file == null) {
            file = disk.openToRead(path);
        }
        boolean kept = false;
        try {
            byte[] bytes = new byte[count];
            file.read(ByteBuffer.wrap(bytes), at);
            kept = idle.putIfAbsent(path, file) == null;
            return bytes;
        } finally {
            if (!kept) {
                file.close();
            } else if (closed) {
                release();
            }
        }
    }

    /** Closes the files until they are read again. */
    public void release() throws IOException {
        for (Path path : List.copyOf(idle.keySet())) {
            DiskFile file = idle.remove(path);
            if (file != null) {
                file.close();
            }
        }
    }

    /** Closes the files for good. They count as missing from now on. */
    @Override
    public void close() throws IOException {
        closed = true;
        release();
    }
}
