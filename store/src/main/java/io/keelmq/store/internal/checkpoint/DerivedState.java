package io.keelmq.store.internal.checkpoint;

import io.keelmq.commitlog.internal.WriterRanges;
import io.keelmq.consumequeue.internal.ConsumeQueue;
import io.keelmq.consumequeue.internal.QueueState;
import io.keelmq.indexfile.internal.KeyIndex;
import io.keelmq.store.internal.config.FileSizes;
import io.keelmq.store.internal.dispatch.DispatchPosition;
import io.keelmq.store.internal.dispatch.QueueTable;
import io.keelmq.store.internal.pending.PendingIndex;
import io.keelmq.store.internal.state.BrokerState;
import java.util.List;

/**
 * Captures a {@link Checkpoint} from everything that is derived from the CommitLog: broker state, ConsumeQueues, key
 * index and pending index.
 */
public record DerivedState(
        BrokerState state,
        QueueTable queues,
        KeyIndex index,
        PendingIndex pendingIndex,
        WriterRanges writerRanges,
        FileSizes sizes) {
    /** The queues are in the same order as their states in the checkpoint. */
    record Captured(Checkpoint checkpoint, List<ConsumeQueue> queues) {}

    /** Call only between two rounds of the dispatcher. */
    Captured capture(DispatchPosition dispatchPosition, RecoveryFindings findings) {
        List<ConsumeQueue> all = queues.all();
        List<QueueState> states = all.stream().map(ConsumeQueue::state).toList();
        return new Captured(
                new Checkpoint(
                        dispatchPosition,
                        sizes,
                        writerRanges.changes(),
                        state.snapshot(),
                        state.logStart(),
                        states,
                        index.states(),
                        findings,
                        pendingIndex.snapshot()),
                all);
    }
}
