package io.keelmq.broker.internal.pull;

import io.keelmq.broker.internal.groups.SharedQueues;
import io.keelmq.broker.internal.network.Reply;
import io.keelmq.store.internal.read.PullQuery;
import io.keelmq.store.internal.read.ReadFilter;
import java.util.Set;
import java.util.concurrent.ScheduledFuture;
import org.jspecify.annotations.Nullable;

/** A pull between its arrival and its answer. Its event loop only. */
final class Pull {
    final Reply reply;
    final QueueKey queue;

    /** How many pulls it counts for while it is held. */
    final int weight;

    private final long firstOffset;
    private final int maxMessages;
    private final int maxBytes;
    private final ReadFilter selector;

    /** Whose dead letters get what it passes over; null for nobody's. */
    final @Nullable String group;

    /** Null unless the pull is a member's. */
    final SharedQueues.@Nullable Reader shared;

    /** Moves on over messages that arrive during the hold and do not match. */
    long offset;
    /** 0 once it must be answered with whatever there is. */
    long holdNanos;
    /** Set from the first time that it is parked. */
    @Nullable
    ScheduledFuture<?> timeout;
    /** The pulls among which it is parked; null while it is being read. */
    @Nullable
    Set<Pull> parkedIn;

    boolean dropped;

    Pull(
            Reply reply,
            @Nullable String group,
            PullQuery query,
            SharedQueues.@Nullable Reader shared,
            long holdNanos,
            int weight) {
        this.shared = shared;
        this.weight = weight;
        this.group = group;
        this.reply = reply;
        this.holdNanos = holdNanos;
        queue = new QueueKey(query.topic(), query.queueId());
        firstOffset = query.queueOffset();
        offset = firstOffset;
        maxMessages = query.maxMessages();
        maxBytes = query.maxBytes();
        selector = query.selector();
    }

    PullQuery query(int mostBytes) {
        return new PullQuery(
                queue.topic(), queue.queueId(), offset, maxMessages, Math.min(maxBytes, mostBytes), selector);
    }

    boolean wasHeld() {
        return timeout != null;
    }

    boolean passedOverMessages(long nextOffset) {
        return nextOffset != firstOffset;
    }
}
