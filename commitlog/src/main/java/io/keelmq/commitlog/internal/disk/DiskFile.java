package io.keelmq.commitlog.internal.disk;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;

/** An open file. Any thread may use it. */
public interface DiskFile extends Closeable {
    /** A read-only view of the file's bytes that follows later writes and outlives the open file. */
    interface Mapping {
        ByteBuffer bytes();

        /** Touching the bytes afterwards kills the process. */
        void unmap();
    }

    /** Writes all that remains in {@code source}. If it throws, as on a full disk, a part may have been written. */
    void write(ByteBuffer source, long filePosition) throws IOException;

    /** Fills all that remains in {@code target}, with zeros where the file has ended. */
    void read(ByteBuffer target, long filePosition) throws IOException;

    long size() throws IOException;

    /** Makes a shorter file this long, without taking up space. */
    void extendTo(long sizeBytes) throws IOException;

    /** Makes the content and length durable; throws {@link FlushFailedException} if it cannot. */
    void flush() throws IOException;

    /** Maps the first bytes of the file, which must exist. */
    Mapping map(int sizeBytes) throws IOException;
}
