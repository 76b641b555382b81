package io.keelmq.store.internal.offline;

import java.nio.file.Path;

/**
 * Something wrong with a store.
 *
 * @param atByte where in the file; {@link #WHOLE_FILE} if it has no one place
 */
public record Problem(Path file, long atByte, String what, Remedy remedy) {
    public static final long WHOLE_FILE = -1;

    /** Each remedy also mends all that those before it do, but for the last. */
    public enum Remedy {
        /** The broker mends it by itself: at its next start or stop, or when it reads the place. */
        BROKER,
        REBUILD,
        REPAIR,
        /** The problem's text says what to do. */
        OPERATOR
    }
}
