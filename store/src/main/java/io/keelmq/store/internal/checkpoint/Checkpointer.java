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
import java.util.function.LongSupplier;

/** Flushes the ConsumeQueues and IndexFiles and then saves a checkpoint. Not thread-safe. */
public final class Checkpointer {
    private enum Occasion {
        REPLAY,
        RECOVERED,
        RUNNING,
        STOP
    }

    private final QueuePersister queuePersister;
    private final CheckpointSchedule schedule;
    private final DerivedState derived;
    private final Dispatcher dispatcher;
    private final Flusher flusher;
    private final CheckpointFile file;
    private final ConfigFiles configFiles;
    private final LongSupplier repairs;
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
        this.schedule = new CheckpointSchedule(time);
        this.derived = derived;
        this.dispatcher = dispatcher;
        this.flusher = flusher;
        this.file = file;
        this.configFiles = configFiles;
        this.repairs = repairs;
    }

    private long progress() {
        return dispatcher.dispatched() + repairs.getAsLong();
    }

    /** Returns whether a checkpoint is due. Ask again after {@link #nanosUntilNextCheck}. */
    public boolean isDue() {
        return schedule.isDue(progress());
    }

    public long nanosUntilNextCheck() {
        return schedule.nanosUntilNextCheck();
    }

    /** Like {@link #isDue}, for a replay. */
    public boolean isDueInReplay() {
        return schedule.isDueInReplay(derived.queues().count());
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
        schedule.begin();
        try {
            int grownQueues = queuePersister.persist(
                    captured.queues(), checkpoint.queues(), () -> stopping || occasion != Occasion.RUNNING);
            derived.index().persist(atStop);
            if (occasion != Occasion.REPLAY) {
                configFiles.write(checkpoint.state(), atStop);
            }
            file.save(checkpoint);
            schedule.saved(progress, grownQueues, checkpoint.entries());
        } finally {
            schedule.end();
        }
        savedLogStart = checkpoint.logStart();
        for (int i = 0; i < captured.queues().size(); i++) {
            captured.queues().get(i).trim(checkpoint.queues().get(i));
        }
        derived.index().deleteBelow(checkpoint.logStart());
        return checkpoint.dispatchPosition();
    }
}
