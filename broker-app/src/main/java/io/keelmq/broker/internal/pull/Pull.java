package io.keelmq.broker.internal.pull;

import io.keelmq.broker.internal.network.Reply;
import io.keelmq.store.internal.read.PullQuery;
import java.util.Set;
import java.util.concurrent.ScheduledFuture;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/** A pull between its arrival and its answer. Its event loop only. */
final class Pull {
    final Reply reply;
    final QueueKey queue;
    private final long firstOffset;
    private final int maxMessages;
    private final int maxBytes;
    private final @Nullable LongPredicate filter;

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

    Pull(Reply reply, PullQuery query, long holdNanos) {
        this.reply = reply;
        this.holdNanos = holdNanos;
        queue = new QueueKey(query.topic(), query.queueId());
        firstOffset = query.queueOffset();
        offset = firstOffset;
        maxMessages = query.maxMessages();
        maxBytes = query.maxBytes();
        filter = query.tagHashFilter();
    }

    PullQuery query(int mostBytes) {
        return new PullQuery(
                queue.topic(), queue.queueId(), offset, maxMessages, Math.min(maxBytes, mostBytes), filter);
    }

    boolean wasHeld() {
        return timeout != null;
    }

    boolean passedOverMessages() {
        return offset != firstOffset;
    }
}
