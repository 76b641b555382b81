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
 * Walks the log's sound records in order. At damage it reports the stretch and carries on with the next sound record,
 * which it knows by the position that every record states of itself. One thread at a time.
 */
public final class LogScanner implements AutoCloseable {
    /** Told of each stretch [from, to) that holds no sound record. A stretch lies within one file, or is missing files. */
    public interface DamageListener {
        void damaged(long from, long to) throws IOException;
    }

    /** A record without properties ends in two zeros, which a limit found by looking for data leaves out. */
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

    /** For the first pass over a stretch, which finds out who wrote it. */
    public static LogScanner firstPass(LogFiles files, WriterRanges writerRanges, long from, DamageListener listener) {
        return new LogScanner(files, writerRanges, true, from, listener);
    }

    public static LogScanner rescan(LogFiles files, WriterRanges writerRanges, long from, DamageListener listener) {
        return new LogScanner(files, writerRanges, false, from, listener);
    }

    /** Where the next record is looked for. */
    public long position() {
        return position;
    }

    /** Goes on at the end of the log, and spares the checksums of what this process writes from there on. */
    public void followFrom(long end) {
        position = end;
        trustedFrom = end;
        reader.release();
    }

    /** The next sound record before {@code limit}, valid until the next call; null if there is none. */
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
        if (kind != ControlRecord.FILLER) { // it has the time of the repair
            lastStoreTimeMillis = record.storeTimeMillis();
        }
        position += record.size();
        return record;
    }

    /**
     * RocketMQ may have been started on a run of ours that crashed, and so has no closing record. Its records differ
     * from damaged ones of ours: their properties are clean text with no trace of a checksum, and no record of the
     * same run follows them.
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
        if (from >= files.firstPosition()) { // what has expired is not damage
            listener.damaged(from, position);
        }
    }

    private long findNextValid(ByteBuffer file, long damageStart, long limit) throws IOException {
        long fileStart = files.startOf(damageStart);
        int damageAt = indexOf(damageStart);
        boolean headerIntact = hasHeader(file, damageAt, damageStart);
        // RocketMQ does not erase what it cuts off, so older records may lie behind the end of its log.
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

    /** Whether a record that belongs at this position starts here, whatever has become of the rest of it. */
    public static boolean hasHeader(ByteBuffer file, int at, long position) {
        return file.limit() - at >= RecordLayout.POSITION_AT + Long.BYTES
                && RecordLayout.isRecordMagic(file.getInt(at + RecordLayout.MAGIC_AT))
                && file.getLong(at + RecordLayout.POSITION_AT) == position;
    }

    /** A body can hold anything, also what looks like a record, so the search starts behind it if two lengths agree. */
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

    /** Whether the blank that closes a file starts here. */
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
