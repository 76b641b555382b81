package io.keelmq.core.internal.inspect;

import io.keelmq.store.internal.state.OffsetKey;
import java.util.OptionalLong;

/** Holds a consumer group's committed offset in one queue together with the queue's bounds, and derives its lag. */
public record QueueProgress(OffsetKey key, long start, long end, OptionalLong committed, UnackedMessages popped) {
    /** The offset of the next message that the group will read. */
    public long next() {
        return Math.min(end, Math.max(start, committed.orElse(0)));
    }

    /** The lag includes messages that the group's filter will drop. */
    public long lag() {
        return end - next() + popped.count();
    }

    /** The offset of the oldest message that counts as lag. */
    long oldest() {
        return Math.min(next(), popped.firstOffset());
    }
}
