package io.keelmq.store.internal.retention;

import io.keelmq.commitlog.internal.disk.Disk;
import io.keelmq.commitlog.internal.disk.DiskFile;
import io.keelmq.commitlog.internal.disk.DiskOperations;
import io.keelmq.commitlog.internal.disk.Zeros;
import io.keelmq.store.internal.config.DiskLimit;
import io.keelmq.store.internal.support.StoreHealth;
import io.keelmq.store.internal.support.StorePaths;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.function.LongSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Refuses sends while the disk is full, and accepts them again when there is space. It also reserves some space in a
 * headroom file, because starting, stopping and expiring old files all have to write.
 */
public final class DiskGuard {
    private static final Logger LOG = LoggerFactory.getLogger(DiskGuard.class);
    private static final int MAX_HEADROOM_BYTES = 8 << 20;

    private final Disk disk;
    private final StorePaths paths;
    private final Path logDirectory;
    private final DiskLimit limit;
    private final StoreHealth health;
    private final int headroomBytes;
    private final LongSupplier bytesToMove;
    private boolean hasHeadroom;

    /**
     * Pending records are copied before their file is deleted, so up to one file's worth of them must also fit on the
     * disk.
     */
    public DiskGuard(
            Disk disk,
            StorePaths paths,
            Path logDirectory,
            DiskLimit limit,
            StoreHealth health,
            int logFileBytes,
            LongSupplier pendingBytes) {
        this.bytesToMove = () -> Math.min(logFileBytes, pendingBytes.getAsLong());
        this.disk = disk;
        this.paths = paths;
        this.logDirectory = logDirectory;
        this.limit = limit;
        this.health = health;
        this.headroomBytes = Math.min(MAX_HEADROOM_BYTES, logFileBytes);
    }

    public Disk.Space logSpace() throws IOException {
        return disk.space(logDirectory);
    }

    /** Returns how much may be written before sends are refused. */
    public long usableBytes(Disk.Space space) {
        long reserve = Math.min(limit.freeBytes(), space.totalBytes() / 100 * (100 - limit.usedPercent()));
        return Math.max(0, space.freeBytes() - reserve);
    }

    public synchronized void check() throws IOException {
        // Resume only with a margin, or the state would flap.
        long marginBytes = (health.isDiskFull() ? 2L * headroomBytes : 0) + bytesToMove.getAsLong();
        for (Path directory :
                logDirectory.startsWith(paths.root()) ? List.of(logDirectory) : List.of(logDirectory, paths.root())) {
            Disk.Space space = disk.space(directory);
            if (isFull(space, marginBytes)) {
                health.markDiskFull(String.format(
                        Locale.ROOT,
                        "the disk of %s is %.1f%% full, with %d MiB of space left (diskSpaceWarningLevelRatio=%d). Free some space or shorten retention; sends resume by themselves.",
                        directory,
                        space.usedPercent(),
                        space.freeBytes() >> 20,
                        limit.usedPercent()));
                return;
            }
        }
        health.markDiskFree();
    }

    private boolean isFull(Disk.Space space, long marginBytes) {
        Disk.Space rest = new Disk.Space(space.totalBytes(), space.freeBytes() - marginBytes);
        return space.totalBytes() > 0
                && (rest.freeBytes() <= 0
                        || (rest.usedPercent() > limit.usedPercent() && rest.freeBytes() < limit.freeBytes()));
    }

    /** Creates the headroom file, unless it exists or the disk is full. */
    public synchronized void holdHeadroom() throws IOException {
        if (hasHeadroom || health.isDiskFull()) {
            return;
        }
        if (disk.size(paths.headroom()) != headroomBytes) {
            byte[] noise = new byte[Math.min(headroomBytes, Zeros.MAX_BYTES)];
            new SplittableRandom(0).nextBytes(noise); // a file system may store zeros as holes
            try (DiskFile file = DiskOperations.openSized(disk, paths.headroom(), 0)) {
                for (int at = 0; at < headroomBytes; at += noise.length) {
                    file.write(ByteBuffer.wrap(noise, 0, Math.min(noise.length, headroomBytes - at)), at);
                }
            }
        }
        hasHeadroom = true;
    }

    /**
     * Deletes the headroom file just before a write that must succeed. If freed earlier, the space would go to whatever
     * is filling the disk.
     */
    public synchronized void releaseHeadroomIfFull() throws IOException {
        if (disk.space(paths.root()).freeBytes() < headroomBytes && disk.exists(paths.headroom())) {
            LOG.warn("The disk is full; using the space reserved in {}", paths.headroom());
            disk.delete(paths.headroom());
            hasHeadroom = false;
        }
    }
}
