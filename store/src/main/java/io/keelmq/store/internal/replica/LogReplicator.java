package io.keelmq.store.internal.replica;

import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;

/** Replicates a leader's CommitLog records to a majority of its replica set. */
public interface LogReplicator {
    /**
     * The future completes when a majority has these whole records, and all earlier ones, on disk. The bytes are copied
     * before it returns. Calls come in log order.
     */
    CompletableFuture<Void> replicate(long position, ByteBuffer records);
}
