package io.keelmq.commitlog.internal;

import io.keelmq.message.internal.RecordChecksum;
import io.keelmq.message.internal.RecordView;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * Reads CommitLog records by offset and verifies their checksums. The files that it has read stay mapped until {@link
 * #release}. Not thread-safe.
 */
public final class LogReader implements AutoCloseable {
    private static final ByteBuffer NOTHING = ByteBuffer.allocate(0);

    private final LogFiles files;
    private final WriterRanges writerRanges;
    private final RecordView record = new RecordView();
    private final RecordChecksum checksum = new RecordChecksum();
    private List<LogFile> pinned = new ArrayList<>(1);
    private ByteBuffer bytes = NOTHING;
    private long fileStart = -1;

    public LogReader(LogFiles files, WriterRanges writerRanges) {
        this.files = files;
        this.writerRanges = writerRanges;
    }

    /** Returns whether a valid record starts here and ends by {@code limit}. If so, {@link #record} shows it. */
    public boolean read(long position, long limit) throws IOException {
        return wrap(position, limit) && checksumMatches(position);
    }

    /** Like {@link #read}, without verifying checksums. */
    boolean wrap(long position, long limit) throws IOException {
        return wrapShape(position, limit) && record.position() == position;
    }

    /** Returns whether the bytes here have a record's magic number and consistent lengths, valid or not. */
    public boolean wrapShape(long position, long limit) throws IOException {
        ByteBuffer file = fileAt(position);
        return record.wrap(file, (int) (position - fileStart), (int) Math.min(file.limit(), limit - fileStart));
    }

    private boolean checksumMatches(long position) {
        boolean byRocketMq = writerRanges.isWrittenByRocketMq(position) && ControlRecord.kindOf(record) == null;
        return byRocketMq ? bodyMatches() : wholeMatches();
    }

    public boolean bodyMatches() {
        return checksum.bodyMatches(record);
    }

    boolean wholeMatches() {
        return checksum.wholeMatches(record);
    }

    public RecordView record() {
        return record;
    }

    /** Returns the whole file that holds this position, or an empty buffer if the file is gone. */
    public ByteBuffer fileAt(long position) throws IOException {
        if (fileStart < 0 || position < fileStart || position - fileStart >= files.fileBytes()) {
            LogFile file = files.find(position);
            ByteBuffer mapped = file == null ? null : file.pin();
            if (file != null && mapped != null) {
                pinned.add(file);
            }
            bytes = mapped == null ? NOTHING : mapped;
            fileStart = files.startOf(position);
        }
        return bytes;
    }

    /** Passes the pinned files to the caller, who must run the result once, on any thread, to unpin them. */
    public Runnable detach() {
        List<LogFile> held = pinned;
        pinned = new ArrayList<>(1);
        bytes = NOTHING;
        fileStart = -1;
        return () -> held.forEach(LogFile::unpin);
    }

    /** Unpins the files read so far. The reader can be used again. */
    public void release() {
        detach().run();
    }

    @Override
    public void close() {
        release();
    }
}
