package io.keelmq.commitlog.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.keelmq.message.internal.Names;
import io.keelmq.message.internal.RecordChecksum;
import io.keelmq.message.internal.RecordLayout;
import io.keelmq.message.internal.RecordView;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Iterates over the valid records of the CommitLog. It reports each damaged range and resumes at the next valid record,
 * which it recognizes because every record contains its own CommitLog offset. Not thread-safe.
 */
public final class LogScanner implements AutoCloseable {
    /** Receives each range [from, to) without a valid record. A range lies within one file, or covers missing files. */
    public interface DamageListener {
        void damaged(long from, long to) throws IOException;
    }

    /** A record without properties ends in two zero bytes, which a limit at the last non-zero byte would cut off. */
    private static final int TRAILING_ZEROS = 2;

    private final LogFiles files;
    private final WriterRanges writerRanges;
    private final boolean detectsWriter;
    private final LogReader reader;
    private final DamageListener listener;
    private long position;
    private long fileEnd;
    private long trustedFrom = Long.MAX_VALUE;
    private long lastStoreTimeMillis;

    private LogScanner(LogFiles files, WriterRanges writerRanges, boolean learns, long from, DamageListener listener) {
        this.files = files;
        this.writerRanges = writerRanges;
        this.detectsWriter = learns;
        this.reader = new LogReader(files, writerRanges);
        this.listener = listener;
        this.position = from;
    }

    /**
     * Creates a scanner for a range not read before. It records in {@code writerRanges} which broker wrote each part.
     */
    public static LogScanner firstPass(LogFiles files, WriterRanges writerRanges, long from, DamageListener listener) {
        return new LogScanner(files, writerRanges, true, from, listener);
    }

    public static LogScanner rescan(LogFiles files, WriterRanges writerRanges, long from, DamageListener listener) {
        return new LogScanner(files, writerRanges, false, from, listener);
    }

    /** Returns the position at which the next record is expected. */
    public long position() {
        return position;
    }

    /**
     * Continues at the end of the log, and skips the checksums of the records that this process writes from there on.
     */
    public void followFrom(long end) {
        position = end;
        trustedFrom = end;
        reader.release();
    }

    /**
     * Returns the next valid record before {@code limit}, or null if there is none. It is usable until the next call.
     */
    public @Nullable RecordView next(long limit) throws IOException {
        while (position < limit) {
            if (position >= fileEnd) {
                reader.release();
                fileEnd = files.endOf(position);
            }
            if (isValid(position, limit)) {
                return accept(reader.record());
            }
            skip(limit);
        }
        return null;
    }

    private boolean isValid(long at, long limit) throws IOException {
        if (at >= trustedFrom) {
            return reader.wrap(at, limit);
        }
        return reader.read(at, limit + TRAILING_ZEROS)
                || (detectsWriter && isRocketMqAfterCrash(at, limit + TRAILING_ZEROS));
    }

    private RecordView accept(RecordView record) throws IOException {
        ControlRecord kind = ControlRecord.kindOf(record);
        if (kind == ControlRecord.RUN_START || kind == ControlRecord.FILE_START) {
            ControlRecord.requireKnownFormat(ByteBuffer.wrap(record.body()).getInt(), files.pathOf(position));
        }
        if (detectsWriter && kind != null && kind != ControlRecord.FILLER) {
            writerRanges.set(position, false);
            writerRanges.set(position + record.size(), kind == ControlRecord.RUN_STOP);
        }
        if (kind != ControlRecord.FILLER) { // a filler has the time of the repair
            lastStoreTimeMillis = record.storeTimeMillis();
        }
        position += record.size();
        return record;
    }

    /**
     * Detects RocketMQ's first record after a KeelMQ crash, which left no stop record. Unlike a damaged KeelMQ record,
     * it has well-formed properties with no trace of a whole-record checksum, and no KeelMQ record of the same run
     * follows it.
     */
    private boolean isRocketMqAfterCrash(long at, long limit) throws IOException {
        RecordView record = reader.record();
        if (!reader.wrap(at, limit)
                || !reader.bodyMatches()
                || RecordChecksum.resemblesTrailer(record)
                || !hasCleanProperties(record)) {
            return false;
        }
        long following = at + record.size();
        if (reader.wrap(following, limit) && reader.wholeMatches()) {
            ControlRecord kind = ControlRecord.kindOf(record);
            if (kind != ControlRecord.RUN_START && kind != ControlRecord.FILLER) {
                return false;
            }
        }
        writerRanges.set(at, true);
        return reader.wrap(at, limit);
    }

    private static boolean hasCleanProperties(RecordView record) {
        String text = UTF_8.decode(record.buffer().slice(record.propertiesAt(), record.propertiesBytes()))
                .toString();
        for (String pair : text.split("\2", -1)) {
            boolean wellFormed =
                    pair.isEmpty() || (pair.indexOf('\1') > 0 && pair.indexOf('\1') == pair.lastIndexOf('\1'));
            if (!wellFormed || pair.indexOf('\0') >= 0 || pair.indexOf('\uFFFD') >= 0) {
                return false;
            }
        }
        return true;
    }

    private void skip(long limit) throws IOException {
        ByteBuffer file = reader.fileAt(position);
        long from = position;
        if (isBlank(file, indexOf(from))) {
            position = fileEnd;
            return;
        }
        position = file.limit() == 0 ? Math.min(limit, files.nextStart(from)) : findNextValid(file, from, limit);
        if (from >= files.firstPosition()) { // expired files are not damage
            listener.damaged(from, position);
        }
    }

    private long findNextValid(ByteBuffer file, long damageStart, long limit) throws IOException {
        long fileStart = files.startOf(damageStart);
        int damageAt = indexOf(damageStart);
        boolean headerIntact = hasHeader(file, damageAt, damageStart);
        // RocketMQ does not erase what it truncates, so older records may remain after the end of its log.
        long notBefore =
                !headerIntact && writerRanges.isWrittenByRocketMq(damageStart) ? lastStoreTimeMillis : Long.MIN_VALUE;
        int end = (int) Math.min(file.limit(), limit - fileStart);
        for (int at = headerIntact ? afterBody(file, damageAt) : damageAt + 1;
                at <= end - RecordLayout.BLANK_BYTES;
                at++) {
            int magic = file.getInt(at + RecordLayout.MAGIC_AT);
            if (magic == 0) {
                at += Integer.BYTES - 1;
            } else if (isBlank(file, at)
                    || (RecordLayout.isRecordMagic(magic)
                            && isValid(fileStart + at, limit)
                            && (reader.record().storeTimeMillis() >= notBefore
                                    || ControlRecord.kindOf(reader.record()) != null))) {
                return fileStart + at;
            }
        }
        return Math.min(fileEnd, limit);
    }

    /** Returns whether a record header for this position starts here, even if the rest of the record is damaged. */
    public static boolean hasHeader(ByteBuffer file, int at, long position) {
        return file.limit() - at >= RecordLayout.POSITION_AT + Long.BYTES
                && RecordLayout.isRecordMagic(file.getInt(at + RecordLayout.MAGIC_AT))
                && file.getLong(at + RecordLayout.POSITION_AT) == position;
    }

    /**
     * Returns where to resume the search for a record. A body can contain bytes that look like one, so it is skipped if
     * the record's size and body length agree.
     */
    public static int afterBody(ByteBuffer file, int at) {
        if (file.limit() - at >= RecordLayout.MIN_BYTES) {
            long end = at + (long) file.getInt(at);
            int bodyAt = at + RecordLayout.bodyAt(file.getInt(at + RecordLayout.SYS_FLAG_AT));
            long bodyEnd = bodyAt <= file.limit() ? bodyAt + (long) file.getInt(bodyAt - Integer.BYTES) : -1;
            long longestRest = Names.MAX_STORED_GROUP_TOPIC_BYTES + RecordLayout.MAX_PROPERTIES_BYTES + 2 * Short.BYTES;
            if (bodyEnd >= bodyAt && bodyEnd < end && end - bodyEnd <= longestRest && end <= file.limit()) {
                return (int) bodyEnd;
            }
        }
        return at + 1;
    }

    /** Returns whether the end-of-file marker (RocketMQ's "blank") starts here. */
    public static boolean isBlankAt(LogFiles files, LogReader reader, long position) throws IOException {
        return isBlank(reader.fileAt(position), (int) (position % files.fileBytes()), files.fileBytes());
    }

    private boolean isBlank(ByteBuffer file, int at) {
        return isBlank(file, at, files.fileBytes());
    }

    private static boolean isBlank(ByteBuffer file, int at, int fileBytes) {
        return file.limit() - at >= RecordLayout.BLANK_BYTES
                && file.getInt(at + RecordLayout.MAGIC_AT) == RecordLayout.MAGIC_BLANK
                && file.getInt(at) == fileBytes - at;
    }

    private int indexOf(long at) {
        return (int) (at % files.fileBytes());
    }

    @Override
    public void close() {
        reader.release();
    }
}
