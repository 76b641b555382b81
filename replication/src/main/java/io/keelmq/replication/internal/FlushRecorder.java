package io.keelmq.replication.internal;

import io.keelmq.commitlog.internal.disk.DiskFile;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.apache.ratis.server.storage.RaftStorageMetadata;
import org.apache.ratis.server.storage.RaftStorageMetadataFile;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the {@link FlushRecord} current while a Ratis server runs. Thread-safe.
 *
 * <p>The index is written after the Raft log's fsync and before the acknowledgement, but flushed only once a second, so
 * a commit still costs one fsync. After a process crash it is exact; after a power cut it may be too low, never too
 * high.
 */
final class FlushRecorder implements Closeable {
    private final RaftLogFiles files;
    private final DiskFile file;
    private FlushRecord current;
    private boolean unflushed;
    private long truncatedInTerm;

    /** The open segment when the directory was last flushed. */
    private @Nullable SegmentFile flushedSegment;

    /** The first index of the last truncation, until its replacement has been flushed; otherwise -1. */
    private volatile long replacingIndex = -1;

    FlushRecorder(RaftLogFiles files) throws IOException {
        this.files = files;
        current = files.flushRecord().orElse(FlushRecord.NONE);
        files.saveFlushRecord(current);
        file = files.disk().openOrCreate(files.flushRecordPath());
    }

    /** The Raft log is flushed up to this entry, which the leader of {@code leaderTerm} has sent or committed. */
    synchronized void flushed(long index, long leaderTerm) throws IOException {
        // A late response to an earlier leader may be about entries that were truncated since.
        if (index > current.index() && leaderTerm >= truncatedInTerm) {
            write(current.withIndex(index));
            if (index >= replacingIndex) {
                replacingIndex = -1;
            }
        }
    }

    /** Call it before the entries from this index on are removed. */
    synchronized void truncating(long index, long term) throws IOException {
        truncatedInTerm = term;
        replacingIndex = index;
        write(current.withIndex(Math.min(current.index(), index - 1)));
        file.flush();
    }

    /** Makes the names of new segments durable, which Ratis does not. Only Ratis's log writer calls it. */
    void flushNewSegments() throws IOException {
        // Ratis renames the open segment before it creates the next. It truncates some time after it announces that,
        // and may then create a segment again under the same name.
        if (replacingIndex >= 0 || flushedSegment == null || !files.has(flushedSegment)) {
            SegmentFile open = files.segments().stream()
                    .filter(SegmentFile::isOpen)
                    .findAny()
                    .orElse(null);
            files.flushDirectory();
            flushedSegment = open;
        }
    }

    /** Makes a new term or vote durable. Ratis renames its metadata file into place without flushing the directory. */
    synchronized void recordVote(RaftStorageMetadataFile metadataFile) throws IOException {
        RaftStorageMetadata metadata = metadataFile.getMetadata();
        String votedFor = metadata.getVotedFor().toString();
        if (metadata.getTerm() != current.term() || !votedFor.equals(current.votedFor())) {
            files.flushDirectory();
            write(new FlushRecord(current.index(), metadata.getTerm(), votedFor));
            file.flush();
        }
    }

    void flush() throws IOException {
        synchronized (this) {
            if (!unflushed) {
                return;
            }
            unflushed = false;
        }
        file.flush(); // outside the lock, so that acknowledgements do not wait for it
    }

    private void write(FlushRecord next) throws IOException {
        file.write(ByteBuffer.wrap(next.encode()), 0);
        current = next;
        unflushed = true;
    }

    @Override
    public void close() throws IOException {
        try (file) {
            flush();
        }
    }
}
