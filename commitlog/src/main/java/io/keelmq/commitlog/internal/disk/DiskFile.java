package io.keelmq.commitlog.internal.disk;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;

/** Reads, writes, flushes and maps one open file of a {@link Disk}. Thread-safe. */
public interface DiskFile extends Closeable {
    /** A read-only view of the file's bytes that follows later writes and outlives the open file. */
    interface Mapping {
        ByteBuffer bytes();

        /** Accessing the bytes afterwards crashes the JVM. */
        void unmap();
    }

    /** Writes all that remains in {@code source}. If it throws, as on a full disk, a part may have been written. */
    void write(ByteBuffer source, long filePosition) throws IOException;

    /** Fills all that remains in {@code target}, with zeros where the file has ended. */
    void read(ByteBuffer target, long filePosition) throws IOException;

    long size() throws IOException;

    /** Extends a shorter file to this length, as a sparse file. */
    void extendTo(long sizeBytes) throws IOException;

    /** Makes the content and length durable (fsync), or throws {@link FlushFailedException}. */
    void flush() throws IOException;

    /** Maps the first bytes of the file, which must exist. */
    Mapping map(int sizeBytes) throws IOException;
}
