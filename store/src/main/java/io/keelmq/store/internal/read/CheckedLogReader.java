package io.keelmq.store.internal.read;

import io.keelmq.commitlog.internal.LogFiles;
import io.keelmq.commitlog.internal.LogReader;
import io.keelmq.commitlog.internal.LogWriter;
import io.keelmq.commitlog.internal.WriterRanges;
import io.keelmq.consumequeue.internal.ConsumeQueue;
import io.keelmq.consumequeue.internal.QueueBlock;
import io.keelmq.message.internal.RecordView;
import io.keelmq.store.internal.repair.DamagedRecordException;
import io.keelmq.store.internal.repair.RecordRepairer;
import io.keelmq.store.internal.support.StoreCounters;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Reads the CommitLog records that ConsumeQueue and IndexFile entries point at, verifies them, and reports damaged
 * ones. Thread-safe.
 */
public final class CheckedLogReader {
    private final LogFiles files;
    private final LogWriter log;
    private final WriterRanges writerRanges;
    private final StoreCounters counters;
    private final RecordRepairer recordRepairer;

    public CheckedLogReader(
            LogFiles files,
            LogWriter log,
            WriterRanges writerRanges,
            StoreCounters counters,
            RecordRepairer recordRepairer) {
        this.recordRepairer = recordRepairer;
        this.files = files;
        this.log = log;
        this.writerRanges = writerRanges;
        this.counters = counters;
    }

    public LogReader newReader() {
        return new LogReader(files, writerRanges);
    }

    /** How many bytes have been written since this position. */
    long age(long position) {
        return log.written() - position;
    }

    /** Returns whether a valid record starts here. The position may be any number. */
    public boolean tryRead(LogReader reader, long position) throws IOException {
        long end = log.written();
        return position >= 0 && position < end && reader.read(position, end);
    }

    /** Returns whether the queue has a valid record at this offset, visible or not. It may block on the disk. */
    public boolean read(LogReader reader, @Nullable ConsumeQueue queue, long offset) throws IOException {
        if (queue == null || offset < queue.minOffset() || offset >= queue.next()) {
            return false;
        }
        QueueBlock block = queue.read(offset, 1);
        return !block.isLost(offset) && read(reader, queue, offset, block.position(offset));
    }

    /** Returns whether the entry's record is valid, and has the entry's topic, queue and offset. */
    boolean read(LogReader reader, ConsumeQueue queue, long offset, long position) throws IOException {
        RecordView record = reader.record();
        if (tryRead(reader, position)
                && record.queueOffset() == offset
                && record.queueId() == queue.queueId()
                && record.topic().equals(queue.topic())) {
            return true;
        }
        reportUnlessExpired(position, "the record at offset " + offset + " of queue " + queue);
        return false;
    }

    void throwIfRepairable(long position) throws DamagedRecordException {
        if (position >= files.firstPosition()) {
            recordRepairer.throwIfRepairable(position);
        }
    }

    void reportUnlessExpired(long position, String record) throws DamagedRecordException {
        throwIfRepairable(position);
        if (position >= files.firstPosition()) {
            counters.damageAt(position, record + " does not match its checksum");
        }
    }
}
