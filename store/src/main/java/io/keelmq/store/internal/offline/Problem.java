package io.keelmq.store.internal.offline;

import java.nio.file.Path;

/**
 * Describes one problem that the verifier found in a store, with its remedy.
 *
 * @param atByte the byte in the file, or {@link #WHOLE_FILE}
 */
public record Problem(Path file, long atByte, String what, Remedy remedy) {
    public static final long WHOLE_FILE = -1;

    /** What fixes a problem. Each remedy except the last also fixes what the earlier ones do. */
    public enum Remedy {
        /** The broker repairs it automatically: at its next start or stop, or when it reads the damaged part. */
        BROKER,
        REBUILD,
        REPAIR,
        /** The problem's text says what to do. */
        OPERATOR
    }
}
