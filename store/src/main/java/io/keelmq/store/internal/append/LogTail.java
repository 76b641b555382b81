package io.keelmq.store.internal.append;

import io.keelmq.commitlog.internal.ControlRecord;
import io.keelmq.commitlog.internal.LogFiles;
import io.keelmq.commitlog.internal.LogWriter;
import io.keelmq.commitlog.internal.disk.Time;
import io.keelmq.message.internal.Host;
import io.keelmq.message.internal.MessageDraft;
import io.keelmq.message.internal.RecordLayout;
import io.keelmq.message.internal.RecordWriter;
import io.keelmq.store.internal.support.Refusal;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Tracks the space left in the current CommitLog file, rolls to the next file, and writes control records. Guarded by
 * the appender's lock.
 */
final class LogTail {
    private static final byte[] TOPIC = ControlRecord.topic();
    private static final int RESERVED_BYTES = 3 << 10;

    private final LogFiles files;
    private final LogWriter log;
    private final Time time;
    private final RecordWriter writer;
    private final int maxRequestBytes;

    LogTail(LogFiles files, LogWriter log, Host storeHost, Time time) {
        this.files = files;
        this.log = log;
        this.time = time;
        this.writer = new RecordWriter(storeHost);
        this.maxRequestBytes = files.fileBytes()
                - RecordLayout.BLANK_BYTES
                - writer.sizeOf(TOPIC, ControlRecord.FILE_START.versionDraft());
    }

    /** Returns what fits in an empty file. A producer must leave room for what a retry or a delay adds. */
    int maxRequestBytes(boolean internal) {
        return internal ? maxRequestBytes : maxRequestBytes - Math.min(RESERVED_BYTES, files.fileBytes() / 8);
    }

    @Nullable
    Refusal refuseIfTooLarge(int bytes, boolean internal) {
        return bytes <= maxRequestBytes(internal)
                ? null
                : new Refusal(
                        Refusal.Reason.TOO_LARGE,
                        "this takes %d bytes in the log, and a log file holds at most %d (mappedFileSizeCommitLog)"
                                .formatted(bytes, maxRequestBytes(internal)));
    }

    /** Returns how many more bytes fit in the current file. */
    long room() {
        long end = log.written();
        return end == files.startOf(end) ? 0 : files.endOf(end) - end - RecordLayout.BLANK_BYTES;
    }

    /** Closes the current file and opens the next. After a failure it can be called again. */
    void roll() throws IOException {
        if (log.written() != files.startOf(log.written())) {
            log.closeFile();
        }
        put(ControlRecord.FILE_START.versionDraft());
    }

    void writeControl(MessageDraft record) throws IOException {
        int size = writer.sizeOf(TOPIC, record);
        Refusal refusal = refuseIfTooLarge(size, true);
        if (refusal != null) {
            throw new IOException(refusal.message());
        }
        if (size > room()) {
            roll();
        }
        put(record);
    }

    private void put(MessageDraft record) throws IOException {
        ByteBuffer bytes = ByteBuffer.allocate(writer.sizeOf(TOPIC, record));
        writer.write(bytes, 0, TOPIC, 0, record);
        writer.seal(bytes, 0, 0, log.written(), time.epochMillis());
        log.write(log.written(), bytes, false);
    }
}
