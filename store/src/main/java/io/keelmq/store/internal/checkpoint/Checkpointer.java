package io.keelmq.store.internal.checkpoint;

import io.keelmq.commitlog.internal.Flusher;
import io.keelmq.commitlog.internal.disk.Disk;
import io.keelmq.commitlog.internal.disk.DiskOperations;
import io.keelmq.commitlog.internal.disk.Time;
import io.keelmq.consumequeue.internal.ConsumeQueue;
import io.keelmq.consumequeue.internal.QueueState;
import io.keelmq.store.internal.dispatch.DispatchPosition;
import io.keelmq.store.internal.dispatch.Dispatcher;
import io.keelmq.store.internal.rocketmq.ConfigFiles;
import io.keelmq.store.internal.state.StateChange;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/**
 * Flushes the ConsumeQueues and IndexFiles and then saves a checkpoint, and decides when the next one is due. Not
 * thread-safe.
 */
public final class Checkpointer {
    private static final long BUSY_INTERVAL_NANOS = TimeUnit.SECONDS.toNanos(5);
    /** Under heavy load, a time interval alone would leave gigabytes to replay. */
    private static final long MAX_REPLAY_BYTES = 128 << 20;

    private static final long MAX_INTERVAL_NANOS = TimeUnit.SECONDS.toNanos(60);
    /**
     * Flushing 10,000 queues takes seconds. The pause grows with that cost, so that checkpoints take a small share of
     * the time.
     */
    private static final int PAUSE_PER_COST = 10;

    private final Disk disk;
    private final Time time;
    private final DerivedState derived;
    private final Dispatcher dispatcher;
    private final Flusher flusher;
    private final CheckpointFile file;
    private final ConfigFiles configFiles;
    private final LongSupplier repairs;
    private long savedProgress = -1;
    private long seenProgress = -1;
    private long savedAtNanos;
    private long costNanos;
    private volatile long savedLogStart;

    /** {@code repairs} counts index repairs, which need a checkpoint even if the log has not grown. */
    public Checkpointer(
            Disk disk,
            Time time,
            DerivedState derived,
            Dispatcher dispatcher,
            Flusher flusher,
            CheckpointFile file,
            ConfigFiles configFiles,
            LongSupplier repairs) {
        this.disk = disk;
        this.time = time;
        this.derived = derived;
        this.dispatcher = dispatcher;
        this.flusher = flusher;
        this.file = file;
        this.configFiles = configFiles;
        this.repairs = repairs;
        this.savedAtNanos = time.monotonicNanos();
    }

    private long progress() {
        return dispatcher.dispatched() + repairs.getAsLong();
    }

    /** Call about once a second. A checkpoint is due at intervals under traffic, and when traffic has just stopped. */
    public boolean isDue() {
        long progress = progress();
        boolean quiet = progress == seenProgress;
        seenProgress = progress;
        boolean farBehind = savedProgress >= 0 && progress - savedProgress >= MAX_REPLAY_BYTES;
        return progress != savedProgress && hasPaused(quiet || farBehind ? 0 : BUSY_INTERVAL_NANOS);
    }

    /** Like {@link #isDue}, for a caller that is replaying the log. */
    public boolean isDueInReplay() {
        return hasPaused(BUSY_INTERVAL_NANOS);
    }

    private boolean hasPaused(long atLeastNanos) {
        return time.monotonicNanos() - savedAtNanos
                >= Math.max(atLeastNanos, Math.min(MAX_INTERVAL_NANOS, PAUSE_PER_COST * costNanos));
    }

    /** Returns the log start in this run's last checkpoint. Thread-safe. */
    public long savedLogStart() {
        return savedLogStart;
    }

    public void save() throws IOException {
        save(RecoveryFindings.NOTHING, true, false);
    }

    /**
     * Rewrites {@code config/}. Recovery restores lost state from there, so it must reflect a deletion before the
     * deletion's record expires.
     */
    public void refreshConfig() throws IOException {
        List<StateChange> state =
                dispatcher.betweenRounds(dispatchPosition -> derived.state().snapshot());
        flusher.flush();
        configFiles.writeOrDelete(state);
    }

    /** Saves a checkpoint but not {@code config/}, which recovery has yet to read. */
    public void saveInReplay(RecoveryFindings findings) throws IOException {
        save(findings, false, false);
    }

    /** Also completes the open index file, for RocketMQ to read. */
    public DispatchPosition saveAtStop() throws IOException {
        configFiles.forgetWritten();
        return save(RecoveryFindings.NOTHING, true, true);
    }

    private DispatchPosition save(RecoveryFindings findings, boolean withConfig, boolean atStop) throws IOException {
        long progress = progress();
        DerivedState.Captured captured =
                dispatcher.betweenRounds(dispatchPosition -> derived.capture(dispatchPosition, findings));
        Checkpoint checkpoint = captured.checkpoint();
        flusher.flushToDisk();
        long startNanos = time.monotonicNanos();
        try {
            persist(captured.queues(), checkpoint.queues());
            derived.index().persist(atStop);
            if (withConfig) {
                configFiles.write(checkpoint.state(), atStop);
            }
            file.save(checkpoint);
        } finally {
            savedAtNanos = time.monotonicNanos();
            costNanos = savedAtNanos - startNanos;
        }
        savedProgress = progress;
        savedLogStart = checkpoint.logStart();
        for (int i = 0; i < captured.queues().size(); i++) {
            captured.queues().get(i).trim(checkpoint.queues().get(i));
        }
        derived.index().deleteBelow(checkpoint.logStart());
        return checkpoint.dispatchPosition();
    }

    /** Writes all queues before flushing any, so that one commit of the file system's journal covers many. */
    private void persist(List<ConsumeQueue> queues, List<QueueState> states) throws IOException {
        for (ConsumeQueue queue : queues) {
            queue.write();
        }
        Set<Path> directories = new LinkedHashSet<>();
        for (int i = 0; i < queues.size(); i++) {
            queues.get(i).flush(states.get(i).next(), directories);
        }
        for (Path directory : directories) {
            DiskOperations.flushIfPresent(disk, directory);
        }
    }
}
