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
 * Lets the replication layer drive a store as a follower and then, at most once, as the leader. A leader writes beyond
 * the commit position, so after it steps down the store is closed and reopened at the commit position.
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

    /**
     * Returns the position up to which the replica set has expired the log. It is before {@link #start} if files were
     * lost.
     */
    public long committedStart() {
        return committedLogStart.getAsLong();
    }

    public long end() {
        return log.written();
    }

    /** Returns the position up to which the log is committed. */
    public long commitPosition() {
        return log.flushed();
    }

    /** Blocks until everything appended so far is dispatched. */
    public void catchUp() throws IOException {
        dispatcher.catchUp();
    }

    public int fileBytes() {
        return files.fileBytes();
    }

    /** Returns whether the store has stopped writing because of a local failure. */
    public boolean hasFailed() {
        return health.hasFailed() && !health.hasSteppedDown();
    }

    /** Returns whether the store would refuse sends for lack of space. */
    public boolean isDiskFull() {
        return health.isDiskFull();
    }

    /**
     * Appends committed records on a follower. They may overlap the end of the log, but must leave no gap. Not
     * thread-safe.
     */
    public void appendCommitted(long position, ByteBuffer records) throws IOException {
        if (health.hasFailed()) {
            throw new IOException("the store has stopped writing");
        }
        throttle.catchUpIfBehind();
        log.write(position, records, false);
        flusher.flush();
        throttle.wakeDispatcher();
    }

    /**
     * Starts accepting writes, and blocks until the first is committed. All committed records must have been appended.
     */
    public void becomeLeader(LogReplicator replicator) throws IOException {
        dispatcher.catchUp();
        log.replicateWith(new ReplicationSender(files, writerRanges, replicator));
        appender.startLeading();
        flusher.flush();
        dispatcher.catchUp();
    }

    /** Refuses all further writes. The replicator must fail the writes that it has in flight. Thread-safe. */
    public void stepDown(String cause) {
        health.stepDown(cause);
    }

    /** Blocks until all accepted writes are committed. */
    public void awaitCommitted() throws IOException {
        offsets.write();
        flusher.flush();
    }

    /** Flushes everything written so far to this node's disk. Thread-safe. */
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
