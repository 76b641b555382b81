package io.keelmq.store.internal.replica;

import io.keelmq.commitlog.internal.DamagedRange;
import io.keelmq.commitlog.internal.LogReader;
import io.keelmq.commitlog.internal.LogScanner;
import io.keelmq.commitlog.internal.disk.FlushFailedException;
import io.keelmq.store.internal.StoreParts;
import java.io.IOException;
import java.nio.ByteBuffer;

/**
 * The store's part in a group. It follows, and may then lead, once: a leader writes ahead of what the group has agreed on, so
 * when it is deposed the store is closed, and opened again at the agreed end.
 */
public final class StoreReplica {
    private final StoreParts parts;

    public StoreReplica(StoreParts parts) {
        this.parts = parts;
    }

    public long start() {
        return Math.max(parts.files.firstPosition(), parts.checkpointer.savedLogStart());
    }

    /** Up to here the group has let the log expire. It lies before the start if files were lost. */
    public long committedStart() {
        return parts.state.logStart();
    }

    public long end() {
        return parts.log.written();
    }

    /** Up to here the group has agreed on its bytes. */
    public long commitPosition() {
        return parts.log.flushed();
    }

    /** Returns once the views have all that was followed. */
    public void catchUp() throws IOException {
        parts.dispatcher.catchUp();
    }

    public int fileBytes() {
        return parts.files.fileBytes();
    }

    /** Whether its own disk has failed it. */
    public boolean hasFailed() {
        return parts.health.hasFailed() && !parts.health.hasSteppedDown();
    }

    /** Writes records that the group has agreed on. They may start before the end, but not behind it. One thread. */
    public void appendCommitted(long position, ByteBuffer records) throws IOException {
        if (parts.health.hasFailed()) {
            throw new IOException("the store has stopped writing");
        }
        parts.throttle.catchUpIfBehind();
        parts.log.write(position, records, false);
        parts.flusher.flush();
        parts.throttle.tellDispatcher();
    }

    /** Starts to take writes, and returns once the group has the first. All that the group has agreed on must have been followed. */
    public void becomeLeader(LogReplicator quorum) throws IOException {
        parts.dispatcher.catchUp();
        parts.log.replicateWith(new ReplicationSender(parts.files, parts.writerRanges, quorum));
        parts.appender.startLeading();
        parts.stateWriter.settle();
    }

    /** Refuses all further writes. The quorum must fail what it still has. Any thread. */
    public void stepDown(String cause) {
        parts.health.stepDown(cause);
    }

    /** Returns once the group has all that was accepted. */
    public void awaitCommitted() throws IOException {
        parts.offsets.write();
        parts.flusher.flush();
    }

    /** Puts all that is written on this node's own disk. Any thread. */
    public void flushLocally() throws IOException {
        try {
            parts.log.flushLocally();
        } catch (FlushFailedException e) {
            parts.health.fail(e);
            throw e;
        }
    }

    /** Whether the start has met damage that may still be mended. The views then lack those records, so it must not lead. */
    public boolean hasDamage() {
        return parts.disk.exists(parts.paths.unrepaired());
    }

    /** Returns whether anything was mended, in which case the store must be opened again. */
    public boolean repairDamage() throws IOException {
        for (DamagedRange range : parts.damage.ranges()) {
            parts.recordRepairer.repair(range.from(), range.to());
        }
        boolean repaired = parts.counters.repairedFromPeers() > 0; // also by an earlier call that has failed half way
        if (!repaired) {
            parts.disk.delete(parts.paths.unrepaired());
        }
        return repaired;
    }

    /** Agreed bytes of one file, as they are. Empty if they have expired, or are not here yet. Any thread. */
    public byte[] bytes(long position, int maxBytes) throws IOException {
        long end = Math.min(Math.min(parts.log.flushed(), parts.files.endOf(position)), position + maxBytes);
        if (position >= end || position < parts.files.firstPosition()) {
            return new byte[0];
        }
        byte[] bytes = new byte[(int) (end - position)];
        try (LogReader reader = new LogReader(parts.files, parts.writerRanges)) {
            ByteBuffer file = reader.fileAt(position);
            if (file.limit() > 0) {
                file.get((int) (position - parts.files.startOf(position)), bytes);
            } else if (parts.files.has(position)
                    || position < parts.files.firstPosition()) { // else it is lost, and reads as zeros
                throw new IOException("the store is closing, or the file has just expired");
            }
        }
        return bytes;
    }

    /** The sound records of one file that start from here on and before {@code end}; about {@code maxBytes} at most. Any thread. */
    public byte[] validRecords(long position, long end, int maxBytes) throws IOException {
        long limit = Math.min(parts.log.flushed(), parts.files.endOf(position));
        if (position >= limit) {
            throw new IOException("it has not come that far yet");
        }
        long at = position;
        try (LogReader reader = new LogReader(parts.files, parts.writerRanges)) {
            while (at < Math.min(end, limit) && at - position < maxBytes && reader.read(at, limit)) {
                at += reader.record().size();
            }
            if (at == position && at < limit && LogScanner.isBlankAt(parts.files, reader, at)) {
                at = limit;
            }
        }
        return bytes(position, (int) (at - position));
    }
}
