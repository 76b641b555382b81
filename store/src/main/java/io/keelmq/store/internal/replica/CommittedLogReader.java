package io.keelmq.store.internal.replica;

import io.keelmq.commitlog.internal.LogFiles;
import io.keelmq.commitlog.internal.LogReader;
import io.keelmq.commitlog.internal.LogScanner;
import io.keelmq.commitlog.internal.LogWriter;
import io.keelmq.commitlog.internal.WriterRanges;
import java.io.IOException;
import java.nio.ByteBuffer;

/** Reads committed bytes of the CommitLog for other nodes of the replica set. Thread-safe. */
public final class CommittedLogReader {
    private final LogFiles files;
    private final LogWriter log;
    private final WriterRanges writerRanges;

    public CommittedLogReader(LogFiles files, LogWriter log, WriterRanges writerRanges) {
        this.files = files;
        this.log = log;
        this.writerRanges = writerRanges;
    }

    byte[] bytes(long position, int maxBytes) throws IOException {
        long end = Math.min(Math.min(log.flushed(), files.endOf(position)), position + maxBytes);
        if (position >= end || position < files.firstPosition()) {
            return new byte[0];
        }
        byte[] bytes = new byte[(int) (end - position)];
        try (LogReader reader = new LogReader(files, writerRanges)) {
            ByteBuffer file = reader.fileAt(position);
            if (file.limit() > 0) {
                file.get((int) (position - files.startOf(position)), bytes);
            } else if (files.has(position) || position < files.firstPosition()) {
                // Otherwise the file is lost, and reads as zeros.
                throw new IOException("the store is closing, or the file has just expired");
            }
        }
        return bytes;
    }

    byte[] validRecords(long position, long end, int maxBytes) throws IOException {
        long limit = Math.min(log.flushed(), files.endOf(position));
        if (position >= limit) {
            throw new IOException("this node has not committed that position yet");
        }
        long at = position;
        try (LogReader reader = new LogReader(files, writerRanges)) {
            while (at < Math.min(end, limit) && at - position < maxBytes && reader.read(at, limit)) {
                at += reader.record().size();
            }
            if (at == position && at < limit && LogScanner.isBlankAt(files, reader, at)) {
                at = limit;
            }
        }
        return bytes(position, (int) (at - position));
    }
}
