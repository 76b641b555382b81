package io.keelmq.store.internal.checkpoint;

import io.keelmq.commitlog.internal.WriterRanges;
import io.keelmq.consumequeue.internal.QueueState;
import io.keelmq.indexfile.internal.IndexState;
import io.keelmq.store.internal.config.FileSizes;
import io.keelmq.store.internal.dispatch.DispatchPosition;
import io.keelmq.store.internal.pending.PendingBlock;
import io.keelmq.store.internal.state.StateChange;
import java.util.List;
import java.util.Map;

/**
 * Holds the state of all derived indexes at one CommitLog offset, from which recovery replays the log. The log was
 * flushed at least that far.
 *
 * @param sizes the sizes of the store's files
 * @param state the topics, consumer groups and offsets, as state changes
 */
public record Checkpoint(
        DispatchPosition dispatchPosition,
        FileSizes sizes,
        List<Long> writerRanges,
        List<StateChange> state,
        long logStart,
        List<QueueState> queues,
        List<IndexState> index,
        RecoveryFindings findings,
        List<PendingBlock> pendingBlocks) {

    /** Returns a checkpoint that covers nothing, so that everything is rebuilt from the log. */
    public static Checkpoint empty(long position, FileSizes sizes, boolean stateInDoubt) {
        return new Checkpoint(
                DispatchPosition.start(position),
                sizes,
                WriterRanges.unknown(),
                List.of(),
                0,
                List.of(),
                List.of(),
                new RecoveryFindings(Map.of(), stateInDoubt),
                List.of());
    }

    /** Returns how many entries its long lists have together. */
    int entries() {
        return state.size() + queues.size() + pendingBlocks.size();
    }

    public Checkpoint with(RecoveryFindings value) {
        return new Checkpoint(
                dispatchPosition, sizes, writerRanges, state, logStart, queues, index, value, pendingBlocks);
    }
}
