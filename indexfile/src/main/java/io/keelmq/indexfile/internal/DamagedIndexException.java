package io.keelmq.indexfile.internal;

import java.io.IOException;

/** An index file is missing or does not match its checksums. The log can mend that. */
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
