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
 * How far the views have come.
 *
 * @param position the end of the last record applied
 * @param lastRecordPosition the start of that record; -1 if there was none
 * @param lastRecordChecksum a checksum of its header, by which a checkpoint is known to belong to this log
 * @param insideRun whether a run of ours had begun and not stopped cleanly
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

    /** Whether the log still has the record that this mark follows. */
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
