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
 * Saves damaged bytes aside and puts valid records that mean nothing in their place. RocketMQ cuts its log at the
 * first damage, so only a log without any can be handed back.
 */
public final class DamageFiller {
    private static final byte[] TOPIC = ControlRecord.topic();
    private static final int CHUNK_BYTES = 256 << 10;

    /** The smallest gap that a filler fits. */
    public static final int MIN_BYTES =
            new RecordWriter(Host.NONE).sizeOf(TOPIC, ControlRecord.FILLER.draft(new byte[0]));

    private final Disk disk;
    private final LogFiles files;
    private final Path asideDirectory;
    private final RecordWriter writer = new RecordWriter(Host.NONE);

    public DamageFiller(Disk disk, LogFiles files, Path asideDirectory) {
        this.disk = disk;
        this.files = files;
        this.asideDirectory = asideDirectory;
    }

    public boolean canFill(DamagedRange gap) {
        return gap.bytes() >= MIN_BYTES
                || (gap.to() >= files.endOf(gap.from()) && gap.bytes() >= RecordLayout.BLANK_BYTES);
    }

    /** Returns the file that now holds the damaged bytes; empty if there were only zeros. */
    public Optional<Path> fill(DamagedRange gap, long nowMillis) throws IOException {
        Optional<Path> aside = files.has(gap.from()) ? saveAside(gap, nowMillis) : Optional.empty();
        for (long from = gap.from(); from < gap.to(); from = files.endOf(from)) {
            try (DiskFile file = files.openToWrite(from)) {
                long start = files.startOf(from);
                if (gap.to() >= files.endOf(from)) {
                    file.write(LogWriter.blank((int) (files.endOf(from) - from)), from - start);
                } else {
                    writeFillers(file, start, new DamagedRange(from, gap.to()), nowMillis);
                }
                file.flush();
            }
        }
        return aside;
    }

    private Optional<Path> saveAside(DamagedRange gap, long nowMillis) throws IOException {
        long start = files.startOf(gap.from());
        long from = gap.from() - start;
        long to = Math.min(files.fileBytes(), gap.to() - start);
        try (DiskFile source = disk.openToRead(files.pathOf(start))) {
            if (Zeros.cover(source, from, to)) {
                return Optional.empty();
            }
            DiskOperations.createDirectoriesDurably(disk, asideDirectory);
            Path path = asideDirectory.resolve(OffsetFileName.of(gap.from()) + "-" + nowMillis);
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
            disk.flushDirectory(asideDirectory);
            return Optional.of(path);
        }
    }

    private void writeFillers(DiskFile file, long fileStart, DamagedRange gap, long nowMillis) throws IOException {
        for (long at = gap.from(); at < gap.to(); ) {
            int size = (int) (gap.to() - at < CHUNK_BYTES + MIN_BYTES ? gap.to() - at : CHUNK_BYTES);
            ByteBuffer filler = ByteBuffer.allocate(size);
            writer.write(filler, 0, TOPIC, 0, ControlRecord.FILLER.draft(new byte[size - MIN_BYTES]));
            writer.seal(filler, 0, 0, at, nowMillis);
            file.write(filler, at - fileStart);
            at += size;
        }
    }
}
