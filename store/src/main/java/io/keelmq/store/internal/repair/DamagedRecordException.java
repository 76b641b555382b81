package io.keelmq.store.internal.repair;

import java.io.IOException;

/**
 * Signals that a CommitLog record fails its checksum, and that another node of the replica set may have a valid copy.
 */
public final class DamagedRecordException extends IOException {
    private static final long serialVersionUID = 1;

    private final long position;

    DamagedRecordException(long position, String place) {
        super("the record in " + place + " is damaged");
        this.position = position;
    }

    long position() {
        return position;
    }
}
