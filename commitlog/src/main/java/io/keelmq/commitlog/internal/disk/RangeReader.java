package io.keelmq.commitlog.internal.disk;

import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;

/** Reads a part of a file. */
public interface RangeReader {
    /** Returns zeros where the file has ended. Throws {@link NoSuchFileException} if there is no such file. */
    byte[] read(Path file, long at, int count) throws IOException;
}
