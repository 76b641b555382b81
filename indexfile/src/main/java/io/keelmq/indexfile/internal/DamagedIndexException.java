package io.keelmq.indexfile.internal;

import java.io.IOException;

/** Signals that an IndexFile is missing or fails its checksums, and must be rebuilt from the CommitLog. */
public final class DamagedIndexException extends IOException {
    private static final long serialVersionUID = 1;

    private final transient IndexFile file;
    private final long atByte;

    DamagedIndexException(IndexFile file, long atByte) {
        super(file.path() + " is missing or damaged from byte " + atByte);
        this.file = file;
        this.atByte = atByte;
    }

    public long atByte() {
        return atByte;
    }

    public IndexFile file() {
        return file;
    }
}
