package io.keelmq.core.internal.pull;

import io.keelmq.core.internal.groups.SubgroupCoordinator;
import io.keelmq.core.internal.session.ClientConnection;
import io.keelmq.core.internal.session.ResultListener;
import io.keelmq.store.internal.read.PullQuery;
import io.keelmq.store.internal.read.ReadFilter;
import java.util.Set;
import java.util.concurrent.ScheduledFuture;
import org.jspecify.annotations.Nullable;

/** A pull between its arrival and its answer. Its event loop only. */
final class PendingPull {
    final ClientConnection connection;
    final ResultListener<PulledMessages> listener;
    final TopicQueue queue;

    /** How many pulls it counts for while it is held. */
    final int weight;

    private final long firstOffset;
    private final int maxMessages;
    private final int maxBytes;
    private final ReadFilter filter;

    /** Whose dead letters get what it passes over; null for nobody's. */
    final @Nullable String group;

    /** Null unless the pull is a member's. */
    final SubgroupCoordinator.@Nullable Reader shared;

    /** Moves on over messages that arrive during the hold and do not match. */
    long offset;
    /** 0 once it must be answered with whatever there is. */
    long holdNanos;
    /** Set from the first time that it is parked. */
    @Nullable
    ScheduledFuture<?> timeout;
    /** The pulls among which it is parked; null while it is being read. */
    @Nullable
    Set<PendingPull> parkedIn;

    boolean dropped;

    PendingPull(
            ClientConnection connection,
            ResultListener<PulledMessages> listener,
            @Nullable String group,
            PullQuery query,
            SubgroupCoordinator.@Nullable Reader shared,
            long holdNanos,
            int weight) {
        this.shared = shared;
        this.weight = weight;
        this.group = group;
        this.connection = connection;
        this.listener = listener;
        this.holdNanos = holdNanos;
        queue = new TopicQueue(query.topic(), query.queueId());
        firstOffset = query.queueOffset();
        offset = firstOffset;
        maxMessages = query.maxMessages();
        maxBytes = query.maxBytes();
        filter = query.selector();
    }

    PullQuery query(int mostBytes) {
        return new PullQuery(
                queue.topic(), queue.queueId(), offset, maxMessages, Math.min(maxBytes, mostBytes), filter);
    }

    boolean wasHeld() {
        return timeout != null;
    }

    boolean skippedMessages(long nextOffset) {
        return nextOffset != firstOffset;
    }
}
