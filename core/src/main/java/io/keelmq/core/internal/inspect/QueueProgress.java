package io.keelmq.core.internal.inspect;

import io.keelmq.store.internal.state.OffsetKey;
import java.util.OptionalLong;

/** A group's place in a queue, and the queue's bounds. */
public record QueueProgress(OffsetKey key, long start, long end, OptionalLong committed, UnackedMessages popped) {
    /** The offset of the first message that the group has before it. */
    public long next() {
        return Math.min(end, Math.max(start, committed.orElse(0)));
    }

    /** It counts messages that the group's filter will drop. */
    public long lag() {
        return end - next() + popped.count();
    }

    /** The offset of the oldest message that counts as lag. */
    long oldest() {
        return Math.min(next(), popped.firstOffset());
    }
}
