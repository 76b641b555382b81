package io.keelmq.store.internal.checkpoint;

import io.keelmq.commitlog.internal.Flusher;
import io.keelmq.commitlog.internal.disk.Time;
import io.keelmq.store.internal.dispatch.DispatchPosition;
import io.keelmq.store.internal.dispatch.Dispatcher;
import io.keelmq.store.internal.rocketmq.ConfigFiles;
import io.keelmq.store.internal.state.StateChange;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/**
 * Flushes the ConsumeQueues and IndexFiles and then saves a checkpoint, and decides when the next one is due. Not
 * thread-safe.
 */
public final class Checkpointer {
    private enum Occasion {
        REPLAY,
        RECOVERED,
        RUNNING,
        STOP
    }

    private static final long BUSY_INTERVAL_NANOS = TimeUnit.SECONDS.toNanos(5);
    /** Under heavy load, a time interval alone would leave gigabytes to replay. */
    private static final long MAX_REPLAY_BYTES = 128 << 20;

    /** The pause grows with a checkpoint's cost, so that checkpoints take a small share of the time. */
    private static final int PAUSE_PER_COST = 10;

    /** A longer pause would leave too much to replay. It is exceeded only if a checkpoint itself takes longer. */
    private static final long MAX_PAUSE_NANOS = TimeUnit.SECONDS.toNanos(10);

    /** About what it takes to create and flush the files of a queue. */
    private static final long COST_PER_QUEUE_NANOS = TimeUnit.MICROSECONDS.toNanos(100);

    private final QueuePersister queuePersister;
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
    private volatile boolean stopping;

    /** {@code repairs} counts index repairs, which need a checkpoint even if the log has not grown. */
    public Checkpointer(
            QueuePersister queuePersister,
            Time time,
            DerivedState derived,
            Dispatcher dispatcher,
            Flusher flusher,
            CheckpointFile file,
            ConfigFiles configFiles,
            LongSupplier repairs) {
        this.queuePersister = queuePersister;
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
        long pauseNanos = Math.max(costNanos, Math.min(MAX_PAUSE_NANOS, PAUSE_PER_COST * costNanos));
        return progress != savedProgress
                && hasPaused(quiet || farBehind ? pauseNanos : Math.max(BUSY_INTERVAL_NANOS, pauseNanos));
    }

    /** Like {@link #isDue}, for a replay. There a checkpoint delays the start, and pays off only if that is interrupted. */
    public boolean isDueInReplay() {
        long expectedCostNanos =
                Math.max(costNanos, COST_PER_QUEUE_NANOS * derived.queues().count());
        return hasPaused(Math.max(BUSY_INTERVAL_NANOS, PAUSE_PER_COST * expectedCostNanos));
    }

    private boolean hasPaused(long nanos) {
        return time.monotonicNanos() - savedAtNanos >= nanos;
    }

    /** Returns the log start in this run's last checkpoint. Thread-safe. */
    public long savedLogStart() {
        return savedLogStart;
    }

    public void save() throws IOException {
        save(RecoveryFindings.NOTHING, Occasion.RUNNING);
    }

    public void saveAfterRecovery() throws IOException {
        save(RecoveryFindings.NOTHING, Occasion.RECOVERED);
    }

    /** Removes the findings from the saved checkpoint, once they are in the log. That touches no queue. */
    public void dropFindings() throws IOException {
        Optional<Checkpoint> saved = file.load();
        if (saved.isPresent()) {
            file.save(saved.get().with(RecoveryFindings.NOTHING));
        }
    }

    /** Tells a checkpoint in progress, and all later ones, that a stop is waiting. Thread-safe. */
    public void hurry() {
        stopping = true;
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
        save(findings, Occasion.REPLAY);
    }

    /** Also completes the open index file, for RocketMQ to read. */
    public DispatchPosition saveAtStop() throws IOException {
        configFiles.forgetWritten();
        return save(RecoveryFindings.NOTHING, Occasion.STOP);
    }

    private DispatchPosition save(RecoveryFindings findings, Occasion occasion) throws IOException {
        boolean atStop = occasion == Occasion.STOP;
        long progress = progress();
        DerivedState.Captured captured =
                dispatcher.betweenRounds(dispatchPosition -> derived.capture(dispatchPosition, findings));
        Checkpoint checkpoint = captured.checkpoint();
        flusher.flushToDisk();
        long startNanos = time.monotonicNanos();
        try {
            queuePersister.persist(
                    captured.queues(), checkpoint.queues(), () -> stopping || occasion != Occasion.RUNNING);
            derived.index().persist(atStop);
            if (occasion != Occasion.REPLAY) {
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
}
