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
 * All views as they stood at one place in the log, which was forced at least that far.
 *
 * @param sizes those that the views' files have
 * @param state the topics, groups and offsets, as changes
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

    /** Vouches for nothing, so that all is rebuilt. */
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

    public Checkpoint with(RecoveryFindings value) {
        return new Checkpoint(
                dispatchPosition, sizes, writerRanges, state, logStart, queues, index, value, pendingBlocks);
    }
}
