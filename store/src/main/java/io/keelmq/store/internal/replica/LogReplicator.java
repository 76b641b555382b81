package io.keelmq.store.internal.replica;

import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;

/** The majority of a group, as its leader's store sees it. */
public interface LogReplicator {
    /** Completes when a majority has these whole records on disk. It copies them before it returns. Calls come in order. */
    CompletableFuture<Void> replicate(long position, ByteBuffer records);
}
