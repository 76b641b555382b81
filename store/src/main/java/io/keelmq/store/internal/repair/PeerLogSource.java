package io.keelmq.store.internal.repair;

import java.io.IOException;
import java.nio.ByteBuffer;

/** The other copies of the log. It blocks. */
public interface PeerLogSource {
    /** Sound records from this position on, up to {@code end} at most. Empty if nobody has any; throws if one who may has not answered. */
    ByteBuffer validRecords(long position, long end) throws IOException;
}
