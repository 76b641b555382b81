package io.keelmq.consumequeue.internal;

import java.io.IOException;
import java.nio.file.Path;

/** Signals that a ConsumeQueue's files are missing or fail their checksums, and must be rebuilt from the CommitLog. */
public final class DamagedQueueException extends IOException {
    private static final long serialVersionUID = 1;

    private final transient ConsumeQueue queue;

    DamagedQueueException(ConsumeQueue queue, Path file, long atByte) {
        super(file + " is missing or damaged from byte " + atByte);
        this.queue = queue;
    }

    public ConsumeQueue queue() {
        return queue;
    }
}
