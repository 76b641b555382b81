package io.keelmq.commitlog.internal.disk;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;

/** Keeps a few files open between reads, because opening one costs several times more than a small read. Thread-safe. */
public final class OpenFiles implements RangeReader, Closeable {
    private final Disk disk;
    private final Map<Path, DiskFile> files = new HashMap<>();
    private boolean closed;

    public OpenFiles(Disk disk) {
        this.disk = disk;
    }

    @Override
    public synchronized byte[] read(Path path, long at, int count) throws IOException {
        if (closed) {
            throw new NoSuchFileException(path.toString());
        }
        DiskFile file = files.get(path);
        if (file == null) {
            file = disk.openToRead(path);
            files.put(path, file);
        }
        byte[] bytes = new byte[count];
        try {
            file.read(ByteBuffer.wrap(bytes), at);
        } catch (IOException e) {
            release(); // an interrupt closes the file for all threads
            throw e;
        }
        return bytes;
    }

    /** Closes the files until they are read again. */
    public synchronized void release() throws IOException {
        for (Iterator<DiskFile> open = files.values().iterator(); open.hasNext(); ) {
            DiskFile file = open.next();
            open.remove();
            file.close();
        }
    }

    /** Closes the files for good. They count as missing from now on. */
    @Override
    public synchronized void close() throws IOException {
        closed = true;
        release();
    }
}
