package io.keelmq.commitlog.internal;

import io.keelmq.commitlog.internal.disk.Disk;
import io.keelmq.commitlog.internal.disk.DiskFile;
import io.keelmq.commitlog.internal.disk.DiskOperations;
import io.keelmq.commitlog.internal.disk.OffsetFileName;
import io.keelmq.commitlog.internal.disk.Zeros;
import io.keelmq.message.internal.Host;
import io.keelmq.message.internal.RecordLayout;
import io.keelmq.message.internal.RecordWriter;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Optional;

/**
 * Backs up damaged CommitLog bytes and overwrites them with valid filler records. RocketMQ truncates its log at the
 * first damage, so it can only be given a log without any.
 */
public final class DamageFiller {
    private static final byte[] TOPIC = ControlRecord.topic();
    private static final int CHUNK_BYTES = 256 << 10;

    /** The smallest range that a filler record fits in. */
    public static final int MIN_BYTES =
            new RecordWriter(Host.NONE).sizeOf(TOPIC, ControlRecord.FILLER.draft(new byte[0]));

    private final Disk disk;
    private final LogFiles files;
    private final Path backupDirectory;
    private final RecordWriter writer = new RecordWriter(Host.NONE);

    public DamageFiller(Disk disk, LogFiles files, Path backupDirectory) {
        this.disk = disk;
        this.files = files;
        this.backupDirectory = backupDirectory;
    }

    public boolean canFill(DamagedRange range) {
        return range.bytes() >= MIN_BYTES
                || (range.to() >= files.endOf(range.from()) && range.bytes() >= RecordLayout.BLANK_BYTES);
    }

    /** Fills the range, and returns the backup file of the damaged bytes, or empty if they were all zero. */
    public Optional<Path> fill(DamagedRange range, long nowMillis) throws IOException {
        Optional<Path> backup = files.has(range.from()) ? saveBackup(range, nowMillis) : Optional.empty();
        for (long from = range.from(); from < range.to(); from = files.endOf(from)) {
            try (DiskFile file = files.openToWrite(from)) {
                long start = files.startOf(from);
                if (range.to() >= files.endOf(from)) {
                    file.write(LogWriter.blank((int) (files.endOf(from) - from)), from - start);
                } else {
                    writeFillers(file, start, new DamagedRange(from, range.to()), nowMillis);
                }
                file.flush();
            }
        }
        return backup;
    }

    private Optional<Path> saveBackup(DamagedRange range, long nowMillis) throws IOException {
        long start = files.startOf(range.from());
        long from = range.from() - start;
        long to = Math.min(files.fileBytes(), range.to() - start);
        try (DiskFile source = disk.openToRead(files.pathOf(start))) {
            if (Zeros.isAllZero(source, from, to)) {
                return Optional.empty();
            }
            DiskOperations.createDirectoriesDurably(disk, backupDirectory);
            Path path = backupDirectory.resolve(OffsetFileName.of(range.from()) + "-" + nowMillis);
            try (DiskFile target = DiskOperations.openSized(disk, path, to - from)) {
                ByteBuffer chunk = ByteBuffer.allocate((int) Math.min(CHUNK_BYTES, to - from));
                for (long at = from; at < to; at += CHUNK_BYTES) {
                    source.read(chunk.clear().limit((int) Math.min(CHUNK_BYTES, to - at)), at);
                    if (chunk.flip().mismatch(Zeros.of(chunk.limit())) >= 0) {
                        target.write(chunk, at - from);
                    }
                }
                target.flush();
            }
            disk.flushDirectory(backupDirectory);
            return Optional.of(path);
        }
    }

    private void writeFillers(DiskFile file, long fileStart, DamagedRange range, long nowMillis) throws IOException {
        for (long at = range.from(); at < range.to(); ) {
            int size = (int) (range.to() - at < CHUNK_BYTES + MIN_BYTES ? range.to() - at : CHUNK_BYTES);
            ByteBuffer filler = ByteBuffer.allocate(size);
            writer.write(filler, 0, TOPIC, 0, ControlRecord.FILLER.draft(new byte[size - MIN_BYTES]));
            writer.seal(filler, 0, 0, at, nowMillis);
            file.write(filler, at - fileStart);
            at += size;
        }
    }
}
