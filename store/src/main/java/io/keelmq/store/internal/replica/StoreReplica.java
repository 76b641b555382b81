package io.keelmq.store.internal.replica;

import io.keelmq.commitlog.internal.Flusher;
import io.keelmq.commitlog.internal.LogFiles;
import io.keelmq.commitlog.internal.LogWriter;
import io.keelmq.commitlog.internal.WriterRanges;
import io.keelmq.commitlog.internal.disk.FlushFailedException;
import io.keelmq.store.internal.append.AppendThrottle;
import io.keelmq.store.internal.append.Appender;
import io.keelmq.store.internal.dispatch.Dispatcher;
import io.keelmq.store.internal.metadata.ConsumerOffsets;
import io.keelmq.store.internal.recovery.ReplicaDamage;
import io.keelmq.store.internal.support.StoreHealth;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.function.LongSupplier;

/**
 * The store's part in a group. It follows, and may then lead, once: a leader writes ahead of what the group has agreed on, so
 * when it is deposed the store is closed, and opened again at the agreed end.
 */
public final class StoreReplica {
    private final LogFiles files;
    private final LogWriter log;
    private final WriterRanges writerRanges;
    private final Flusher flusher;
    private final Dispatcher dispatcher;
    private final AppendThrottle throttle;
    private final Appender appender;
    private final ConsumerOffsets offsets;
    private final StoreHealth health;
    private final ReplicaDamage damage;
    private final CommittedLogReader reader;
    private final LongSupplier checkpointedLogStart;
    private final LongSupplier committedLogStart;

    public StoreReplica(
            LogFiles files,
            LogWriter log,
            WriterRanges writerRanges,
            Flusher flusher,
            Dispatcher dispatcher,
            AppendThrottle throttle,
            Appender appender,
            ConsumerOffsets offsets,
            StoreHealth health,
            ReplicaDamage damage,
            CommittedLogReader reader,
            LongSupplier checkpointedLogStart,
            LongSupplier committedLogStart) {
        this.files = files;
        this.log = log;
        this.writerRanges = writerRanges;
        this.flusher = flusher;
        this.dispatcher = dispatcher;
        this.throttle = throttle;
        this.appender = appender;
        this.offsets = offsets;
        this.health = health;
        this.damage = damage;
        this.reader = reader;
        this.checkpointedLogStart = checkpointedLogStart;
        this.committedLogStart = committedLogStart;
    }

    public long start() {
        return Math.max(files.firstPosition(), checkpointedLogStart.getAsLong());
    }

    /** Up to here the group has let the log expire. It lies before the start if files were lost. */
    public long committedStart() {
        return committedLogStart.getAsLong();
    }

    public long end() {
        return log.written();
    }

    /** Up to here the group has agreed on its bytes. */
    public long commitPosition() {
        return log.flushed();
    }

    /** Returns once the views have all that was followed. */
    public void catchUp() throws IOException {
        dispatcher.catchUp();
    }

    public int fileBytes() {
        return files.fileBytes();
    }

    /** Whether its own disk has failed it. */
    public boolean hasFailed() {
        return health.hasFailed() && !health.hasSteppedDown();
    }

    /** Writes records that the group has agreed on. They may start before the end, but not behind it. One thread. */
    public void appendCommitted(long position, ByteBuffer records) throws IOException {
        if (health.hasFailed()) {
            throw new IOException("the store has stopped writing");
        }
        throttle.catchUpIfBehind();
        log.write(position, records, false);
        flusher.flush();
        throttle.tellDispatcher();
    }

    /** Starts to take writes, and returns once the group has the first. All that the group has agreed on must have been followed. */
    public void becomeLeader(LogReplicator replicator) throws IOException {
        dispatcher.catchUp();
        log.replicateWith(new ReplicationSender(files, writerRanges, replicator));
        appender.startLeading();
        flusher.flush();
        dispatcher.catchUp();
    }

    /** Refuses all further writes. The quorum must fail what it still has. Any thread. */
    public void stepDown(String cause) {
        health.stepDown(cause);
    }

    /** Returns once the group has all that was accepted. */
    public void awaitCommitted() throws IOException {
        offsets.write();
        flusher.flush();
    }

    /** Puts all that is written on this node's own disk. Any thread. */
    public void flushLocally() throws IOException {
        try {
            log.flushLocally();
        } catch (FlushFailedException e) {
            health.fail(e);
            throw e;
        }
    }

    /** Whether startup found damage that other nodes may be able to repair. Such a node lacks records, and must not lead. */
    public boolean hasDamage() {
        return damage.exists();
    }

    /** Returns whether anything was repaired. If so, the store must be reopened. */
    public boolean repairDamage() throws IOException {
        return damage.repair();
    }

    /** Returns committed bytes of one file, unchecked. Empty if they have expired or have not arrived yet. Thread-safe. */
    public byte[] bytes(long position, int maxBytes) throws IOException {
        return reader.bytes(position, maxBytes);
    }

    /** Returns the valid records of one file that start in [position, end), up to about {@code maxBytes}. Thread-safe. */
    public byte[] validRecords(long position, long end, int maxBytes) throws IOException {
        return reader.validRecords(position, end, maxBytes);
    }
}
