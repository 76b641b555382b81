package io.keelmq.commitlog.internal.disk;

import java.io.IOException;
import java.nio.file.Path;

/**
 * Signals a failed fsync. The kernel may have dropped the pages that it could not write, so a later successful fsync
 * proves nothing.
 */
public final class FlushFailedException extends IOException {
    private static final long serialVersionUID = 1;

    public FlushFailedException(Path path, IOException cause) {
        super("flushing " + path + " to disk failed: " + cause.getMessage(), cause);
    }
}
