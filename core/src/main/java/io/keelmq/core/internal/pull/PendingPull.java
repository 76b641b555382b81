package io.keelmq.core.internal.pull;

import io.keelmq.core.internal.groups.SubgroupCoordinator;
import io.keelmq.core.internal.session.ClientConnection;
import io.keelmq.core.internal.session.ResultListener;
import io.keelmq.store.internal.read.PullQuery;
import io.keelmq.store.internal.read.ReadFilter;
import java.util.Set;
import java.util.concurrent.ScheduledFuture;
import org.jspecify.annotations.Nullable;

/** Holds the state of one pull between its arrival and its response. Confined to its event loop. */
final class PendingPull {
    final ClientConnection connection;
    final ResultListener<PulledMessages> listener;
    final TopicQueue queue;

    /** How many plain pulls it counts as while it is held. */
    final int weight;

    private final long firstOffset;
    private final int maxMessages;
    private final int maxBytes;
    private final ReadFilter filter;

    /** The group whose dead letters get the messages that the pull skips, or null. */
    final @Nullable String group;

    /** Null unless the pull comes from a member of its group. */
    final SubgroupCoordinator.@Nullable Reader shared;

    /** Advances over messages that arrive while the pull is held and do not match its filter. */
    long offset;
    /** 0 once the pull must get a response with whatever there is. */
    long holdNanos;
    /** Null until the pull is first parked. */
    @Nullable
    ScheduledFuture<?> timeout;
    /** The set in which the pull is parked, or null while it is being read. */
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
