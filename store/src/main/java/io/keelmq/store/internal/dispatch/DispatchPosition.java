package io.keelmq.store.internal.dispatch;

import io.keelmq.commitlog.internal.LogFiles;
import io.keelmq.commitlog.internal.LogReader;
import io.keelmq.commitlog.internal.WriterRanges;
import io.keelmq.message.internal.RecordLayout;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.zip.CRC32C;

/**
 * Records how far the dispatcher has read the CommitLog.
 *
 * @param position the end of the last dispatched record
 * @param lastRecordPosition the start of that record; -1 if there was none
 * @param lastRecordChecksum a checksum of its header, which proves that a checkpoint belongs to this log
 * @param insideRun whether KeelMQ had started and not yet stopped cleanly
 */
public record DispatchPosition(
        long position, long lastRecordPosition, int lastRecordChecksum, long storeTimeMillis, boolean insideRun) {
    public static DispatchPosition start(long position) {
        return new DispatchPosition(position, -1, 0, 0, false);
    }

    static int sumOf(ByteBuffer file, int recordStart) {
        CRC32C crc = new CRC32C();
        crc.update(file.slice(recordStart, RecordLayout.MIN_BYTES));
        return (int) crc.getValue();
    }

    /** Returns whether the log still has the last dispatched record. */
    public boolean matches(LogFiles files) throws IOException {
        if (lastRecordPosition < 0) {
            return position == files.firstPosition();
        }
        try (LogReader reader = new LogReader(files, new WriterRanges(List.of()))) {
            ByteBuffer file = reader.fileAt(lastRecordPosition);
            int start = (int) (lastRecordPosition % files.fileBytes());
            return start + RecordLayout.MIN_BYTES <= file.limit() && sumOf(file, start) == lastRecordChecksum;
        }
    }
}
