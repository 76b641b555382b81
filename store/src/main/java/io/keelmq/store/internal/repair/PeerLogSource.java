package io.keelmq.store.internal.repair;

import java.io.IOException;
import java.nio.ByteBuffer;

/** Fetches CommitLog records from the other nodes of a replica set, to repair local damage. Calls block. */
public interface PeerLogSource {
    /**
     * Returns valid records from this position on, up to {@code end} at most. The result is empty if no node has any.
     * Throws if a node that may have them does not respond.
     */
    ByteBuffer validRecords(long position, long end) throws IOException;
}
