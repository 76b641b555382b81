package io.keelmq.store.internal.repair;

import java.io.IOException;

/** A record fails its checksum, and another copy of the log may have it. */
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
