package io.keelmq.store.internal.heal;

import java.io.IOException;
import java.nio.ByteBuffer;

/** The other copies of the log. It blocks. */
public interface Spares {
    /** Sound records from this position on, up to {@code end} at most. Empty if nobody has any; throws if one who may has not answered. */
    ByteBuffer soundRecords(long position, long end) throws IOException;
}
