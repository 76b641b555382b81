package io.keelmq.store.internal.replica;

import io.keelmq.commitlog.internal.LogFiles;
import io.keelmq.commitlog.internal.LogReader;
import io.keelmq.commitlog.internal.LogWriter;
import io.keelmq.commitlog.internal.WriterRanges;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/**
 * Sends a leader's new CommitLog records to the replica set in chunks. For a leader, this replaces the fsync. It blocks
 * only while too many chunks are in flight. Not thread-safe.
 */
final class ReplicationSender implements LogWriter.Replicator {
    private static final int CHUNK_BYTES = 512 << 10;
    private static final int MAX_CHUNKS_IN_FLIGHT = 8;

    private final LogFiles files;
    private final WriterRanges writerRanges;
    private final LogReplicator replicator;
    private final Deque<CompletableFuture<Void>> inFlight = new ArrayDeque<>();

    ReplicationSender(LogFiles files, WriterRanges writerRanges, LogReplicator replicator) {
        this.files = files;
        this.writerRanges = writerRanges;
        this.replicator = replicator;
    }

    @Override
    public CompletableFuture<Void> replicate(long from, long to) throws IOException {
        try (LogReader reader = new LogReader(files, writerRanges)) {
            for (long position = from; position < to; ) {
                if (inFlight.size() == MAX_CHUNKS_IN_FLIGHT) {
                    await(inFlight.remove());
                }
                ByteBuffer chunk = chunkAt(reader.fileAt(position), position, to);
                int count = chunk.remaining();
                inFlight.add(replicator.replicate(position, chunk));
                position += count;
            }
        }
        return inFlight.getLast();
    }

    /** Returns whole records of one file. The end-of-file marker starts with its size, as a record does. */
    private ByteBuffer chunkAt(ByteBuffer file, long position, long to) throws IOException {
        int start = (int) (position - files.startOf(position));
        int limit = (int) Math.min(file.limit(), to - files.startOf(position));
        int end = start;
        do {
            int size = end + Integer.BYTES > limit ? 0 : file.getInt(end);
            if (size <= 0 || size > limit - end) {
                throw new IOException("what was just written to " + files.describe(position) + " cannot be read back");
            }
            if (end > start && end - start + size > CHUNK_BYTES) {
                break;
            }
            end += size;
        } while (end < limit);
        return file.slice(start, end - start);
    }

    private static void await(CompletableFuture<Void> chunk) throws IOException {
        try {
            chunk.join();
        } catch (CompletionException e) {
            throw new IOException(
                    String.valueOf(Objects.requireNonNullElse(e.getCause(), e).getMessage()), e);
        }
    }
}
