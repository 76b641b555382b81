package io.keelmq.store.internal.checkpoint;

import io.keelmq.commitlog.internal.Authorship;
import io.keelmq.consumequeue.internal.QueueState;
import io.keelmq.indexfile.internal.IndexState;
import io.keelmq.store.internal.config.FileSizes;
import io.keelmq.store.internal.dispatch.LogMark;
import io.keelmq.store.internal.state.Change;
import io.keelmq.store.internal.tickets.TicketBlock;
import java.util.List;
import java.util.Map;

/**
 * All views as they stood at one place in the log, which was forced at least that far.
 *
 * @param sizes those that the views' files have
 * @param state the topics, groups and offsets, as changes
 */
public record Checkpoint(
        LogMark mark,
        FileSizes sizes,
        List<Long> authorship,
        List<Change> state,
        long logStart,
        List<QueueState> queues,
        List<IndexState> index,
        Unsettled unsettled,
        List<TicketBlock> tickets) {

    /** Vouches for nothing, so that all is rebuilt. */
    public static Checkpoint empty(long position, FileSizes sizes, boolean stateInDoubt) {
        return new Checkpoint(
                LogMark.start(position),
                sizes,
                Authorship.unknown(),
                List.of(),
                0,
                List.of(),
                List.of(),
                new Unsettled(Map.of(), stateInDoubt),
                List.of());
    }

    public Checkpoint with(Unsettled value) {
        return new Checkpoint(mark, sizes, authorship, state, logStart, queues, index, value, tickets);
    }
}
