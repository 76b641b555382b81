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

/** Forces the views, then saves the checkpoint that vouches for them. One thread at a time. */
public final class Checkpointer {
    private static final long BUSY_INTERVAL_NANOS = TimeUnit.SECONDS.toNanos(5);
    /** Under a flood, time alone would leave gigabytes to replay. */
    private static final long MAX_REPLAY_BYTES = 128 << 20;

    private static final long MAX_INTERVAL_NANOS = TimeUnit.SECONDS.toNanos(60);
    /** Ten thousand queues take seconds to force; the pause grows with that, so that it stays a small part of the time. */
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

    /** {@code repairs} counts the repairs of views, which call for a checkpoint though the log has not moved. */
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

    /** To be asked about once a second: yes at intervals under traffic, and when it has just ceased. */
    public boolean isDue() {
        long progress = progress();
        boolean quiet = progress == seenProgress;
        seenProgress = progress;
        boolean farBehind = savedProgress >= 0 && progress - savedProgress >= MAX_REPLAY_BYTES;
        return progress != savedProgress && hasPaused(quiet || farBehind ? 0 : BUSY_INTERVAL_NANOS);
    }

    /** As {@link #isDue}, for a caller that is replaying without a break. */
    public boolean isDueInReplay() {
        return hasPaused(BUSY_INTERVAL_NANOS);
    }

    private boolean hasPaused(long atLeastNanos) {
        return time.monotonicNanos() - savedAtNanos
                >= Math.max(atLeastNanos, Math.min(MAX_INTERVAL_NANOS, PAUSE_PER_COST * costNanos));
    }

    /** Where the log starts for the last checkpoint of this run. Any thread. */
    public long savedLogStart() {
        return savedLogStart;
    }

    public void save() throws IOException {
        save(RecoveryFindings.NOTHING, true, false);
    }

    /** Recovery makes up for damaged records from {@code config/}, so that must know of a deletion before it expires. */
    public void refreshConfig() throws IOException {
        List<StateChange> state =
                dispatcher.betweenRounds(dispatchPosition -> derived.state().snapshot());
        flusher.flush();
        configFiles.writeOrDelete(state);
    }

    /** Leaves {@code config/} alone: the recovery has yet to read it. */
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

    /** All are written before any is forced, so that one commit of the file system's journal serves many. */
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
